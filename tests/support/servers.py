"""Real servers for tests: containers, or programs set up by the same code as `countersign up`."""

import os
import shutil
from functools import cached_property

import httpx2
import psycopg
import pytest

from countersign_cli.stack import jaeger_server, nats_server, postgres_server
from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_contracts.topology import ServiceName
from countersign_runtime.bus import broker_setup
from countersign_runtime.store import database_setup, migrations
from tests.support.containers import Container, engine_answers, in_compose

CHOICE = "COUNTERSIGN_TEST_SERVERS"
# Tests connect thousands of times, and SCRAM is slow by design.
_HASTY = {"fsync": "off", "password_encryption": "md5"}


def password_of(user):
    return f"{user}-password"


NATS_PASSWORDS = {user: password_of(user) for user in (broker_setup.ADMIN, *ServiceName)}


def choose_servers(choice):
    if choice not in (None, "", "containers", "local"):
        raise pytest.UsageError(f"{CHOICE} should be containers or local")
    if choice == "local":
        return LocalServers(f"{CHOICE}=local")
    if engine_answers():
        return ContainerServers()
    if choice == "containers":
        raise pytest.UsageError(f"{CHOICE}=containers, but no local Docker engine answers")
    return LocalServers("no Docker engine answers")


class LocalServers:
    def __init__(self, why):
        self.description = f"local programs ({why})"

    @cached_property
    def _nats_program(self):
        return nats_server.find_or_fetch(print)

    def nats(self, folder):
        port = free_port()
        child = nats_server.configure(
            self._nats_program, folder, port, NATS_PASSWORDS, folder / "log"
        )
        return Nats(child, port, folder)

    def postgres(self, folder):
        port, data, password = free_port(), folder / "data", password_of(postgres_server.ADMIN)
        programs = postgres_server.find_or_fetch(data, print)
        child = postgres_server.configure(programs, data, port, password, folder / "log", _HASTY)
        (data / "pg_hba.conf").write_text(f"host all all {LOOPBACK}/32 md5\n")
        return Postgres(child, port, data)

    def jaeger(self, folder):
        program = jaeger_server.find_or_fetch(print) or pytest.skip("needs Jaeger")
        jaeger = jaeger_server.configure(program, folder / "log", ())
        return Jaeger(jaeger.child, jaeger.url, jaeger.settings)

    def weaviate(self, port, grpc_port, api_key):
        pytest.skip("needs Weaviate: start Docker, or set COUNTERSIGN_TEST_WEAVIATE_URL")


class ContainerServers:
    description = "containers, from testcontainers"

    def nats(self, folder):
        port = free_port()
        (folder / "nats.conf").write_text(broker_setup.authorization_block(NATS_PASSWORDS))
        container = Container(
            "nats",
            {4222: port},
            lambda: nats_server.greets(port),
            command="--config /data/nats.conf --jetstream --store_dir /data",
            volumes=[(str(folder), "/data", "rw")],
            user=f"{os.getuid()}:{os.getgid()}",  # so that a test can wipe its streams
        )
        return Nats(container, port, folder)

    def postgres(self, folder):
        port = free_port()
        container = Container(
            "postgres",
            {5432: port},
            lambda: postgres_server.accepts_connections(port),
            command=[*in_compose("postgres")["command"], "--fsync=off"],
            env={"POSTGRES_PASSWORD": password_of(postgres_server.ADMIN)},
        )
        return Postgres(container, port)

    def jaeger(self, folder):
        query, otlp = free_port(), free_port()
        url, collector = f"http://{LOOPBACK}:{query}", f"http://{LOOPBACK}:{otlp}"
        container = Container(
            "jaeger",
            {16686: query, 4318: otlp},
            lambda: _status(url) == 200 and _status(collector),
            env=dict(in_compose("jaeger")["environment"]),
        )
        settings = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector, "COUNTERSIGN_JAEGER_URL": url}
        return Jaeger(container, url, settings)

    def weaviate(self, port, grpc_port, api_key):
        key = {"AUTHENTICATION_APIKEY_ALLOWED_KEYS": api_key}
        container = Container(
            "weaviate",
            {8080: port, 50051: grpc_port},
            lambda: _status(f"http://{LOOPBACK}:{port}/v1/.well-known/ready") == 200,
            env=in_compose("weaviate")["environment"] | key,
        )
        return Server(container)


def _status(url):
    try:
        return httpx2.get(url, timeout=2, trust_env=False).status_code
    except httpx2.TransportError:
        return None


class Server:
    """Leaving a `with` block removes it."""

    def __init__(self, child, data=None):
        self._child, self._data = child, data

    def start(self):
        """Returns once it is ready. Its data and its port outlast a stop."""
        if not self._child.pid:
            self._child.start()

    def stop(self):
        self._child.stop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        if isinstance(self._child, Container):
            self._child.remove()
        if self._data:
            shutil.rmtree(self._data)


class Nats(Server):
    def __init__(self, child, port, folder):
        super().__init__(child)
        self.url, self.folder = nats_server.url(port), folder


class Jaeger(Server):
    def __init__(self, child, url, settings):
        """`settings` are the variables that send a process's traces to it."""
        super().__init__(child)
        self.url, self.settings = url, settings


class Postgres(Server):
    def __init__(self, child, port, data=None):
        super().__init__(child, data)
        self._port, self._templates = port, set()

    def url(self, user, database):
        return postgres_server.url(self._port, user, password_of(user), database)

    def create_database(self, service):
        """Replaces the service's database with a freshly migrated one."""
        if not self._templates:
            # It was first hashed before the server had its settings.
            admin = postgres_server.ADMIN
            self._administer(f"ALTER ROLE {admin} PASSWORD '{password_of(admin)}'")
        if service not in self._templates:
            self._provision(service)
            migrations.upgrade(service, self.url(database_setup.owner_of(service), service))
            self._administer(f"CREATE DATABASE {service}_template TEMPLATE {service}")
            self._templates.add(service)
            return
        owner = database_setup.owner_of(service)
        self._administer(
            f"DROP DATABASE IF EXISTS {service} WITH (FORCE)",
            f"CREATE DATABASE {service} TEMPLATE {service}_template OWNER {owner}",
        )
        self._provision(service)

    def _provision(self, service):
        database_setup.provision(
            self.url(postgres_server.ADMIN, "postgres"),
            str(service),
            owner_password=password_of(database_setup.owner_of(service)),
            service_password=password_of(service),
        )

    def _administer(self, *statements):
        with psycopg.connect(self.url(postgres_server.ADMIN, "postgres"), autocommit=True) as db:
            for statement in statements:
                db.execute(statement)
