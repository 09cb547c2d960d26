"""The administrator's work on the running servers, done before any service starts."""

import asyncio

import click
import psycopg
from alembic.util import CommandError
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from countersign_cli.stack import postgres_server
from countersign_cli.stack.wiring import WITH_DATABASE, Wiring
from countersign_contracts.topology import ServiceName
from countersign_runtime.bus import broker_setup
from countersign_runtime.failures import describe
from countersign_runtime.store import database_setup, migrations


def provision_broker(wiring: Wiring) -> None:
    provision_streams(wiring.nats_url, wiring.nats_passwords[broker_setup.ADMIN])


def provision_streams(url: str, admin_password: str, replicas: int = 1) -> None:
    try:
        asyncio.run(broker_setup.provision(url, admin_password, replicas))
    except Exception as error:
        raise click.ClickException(f"NATS did not set up its streams: {describe(error)}") from error


def migrate_databases(wiring: Wiring) -> None:
    for service in WITH_DATABASE:
        migrate_database(
            service,
            admin_url=wiring.postgres_url(postgres_server.ADMIN, "postgres"),
            owner_url=wiring.postgres_url(database_setup.owner_of(service), service),
            service_url=wiring.postgres_url(service, service),
        )


def migrate_database(
    service: ServiceName, *, admin_url: str, owner_url: str, service_url: str
) -> None:
    try:
        database_setup.provision(
            admin_url,
            service.value,
            owner_password=make_url(owner_url).password or "",
            service_password=make_url(service_url).password or "",
        )
        migrations.upgrade(service, owner_url)
    except CommandError as error:
        raise click.ClickException(
            f"The {service} database could not be migrated ({error}). If a newer version "
            "of Countersign has used this data, install that version again."
        ) from error
    except (psycopg.Error, SQLAlchemyError) as error:
        raise click.ClickException(
            f"The {service} database could not be migrated: {describe(error)}"
        ) from error
