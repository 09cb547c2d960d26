"""The administrator's work on the running servers, done before any service starts."""

import asyncio

import click
import psycopg
from alembic.util import CommandError
from sqlalchemy.exc import SQLAlchemyError

from countersign_cli.stack import postgres_server
from countersign_cli.stack.wiring import WITH_DATABASE, Wiring
from countersign_contracts.topology import REFUNDS, RETRIEVER
from countersign_runtime import broker_setup
from countersign_runtime.failures import describe
from countersign_runtime.store import database_setup, migrations


def provision_broker(wiring: Wiring) -> None:
    password = wiring.nats_passwords[broker_setup.ADMIN]
    try:
        asyncio.run(broker_setup.provision(wiring.nats_url, password))
    except Exception as error:
        raise click.ClickException(f"NATS did not set up its streams: {describe(error)}") from error


def migrate_databases(wiring: Wiring) -> None:
    for service in WITH_DATABASE:
        owner = database_setup.owner_of(service)
        try:
            database_setup.provision(
                wiring.postgres_url(postgres_server.ADMIN, "postgres"),
                service.value,
                owner_password=wiring.postgres_password(owner),
                service_password=wiring.postgres_password(service),
            )
            migrations.upgrade(service, wiring.postgres_url(owner, service))
        except CommandError as error:
            raise click.ClickException(
                f"The {service} database could not be migrated ({error}). If a newer version "
                "of Countersign has used this home, install that version again."
            ) from error
        except (psycopg.Error, SQLAlchemyError) as error:
            raise click.ClickException(
                f"The {service} database could not be migrated: {describe(error)}"
            ) from error


def holds_a_shop(wiring: Wiring) -> bool:
    for service, table in ((REFUNDS, "orders"), (RETRIEVER, "articles")):
        with psycopg.connect(wiring.postgres_url(service, service)) as db:
            if db.execute(f"SELECT FROM {table} LIMIT 1").rowcount:
                return True
    return False
