"""Real NATS and Postgres for tests, set up by the same code as `countersign up`."""

import psycopg

from countersign_cli.stack import nats_server, postgres_server
from countersign_cli.stack.ports import free_port
from countersign_contracts.topology import ServiceName
from countersign_runtime import broker_setup
from countersign_runtime.store import database_setup, migrations


def password_of(user):
    return f"{user}-password"


class Server:
    def __init__(self, child):
        self._child = child

    def start(self):
        """Returns once it is ready. Its data and its port outlast a stop."""
        if not self._child.pid:
            self._child.start()

    def stop(self):
        self._child.stop()


class Nats(Server):
    def __init__(self, program, folder):
        port = free_port()
        passwords = {user: password_of(user) for user in (broker_setup.ADMIN, *ServiceName)}
        self.url, self.folder = nats_server.url(port), folder
        super().__init__(nats_server.configure(program, folder, port, passwords, folder / "log"))


class Postgres(Server):
    def __init__(self, folder):
        self._port, self._templates = free_port(), set()
        data, password = folder / "data", password_of(postgres_server.ADMIN)
        programs = postgres_server.find_or_fetch(data, print)
        super().__init__(
            postgres_server.configure(
                programs, data, self._port, password, folder / "log", {"fsync": "off"}
            )
        )

    def url(self, user, database):
        return postgres_server.url(self._port, user, password_of(user), database)

    def create_database(self, service):
        """Replaces the service's database with a freshly migrated one."""
        if service not in self._templates:
            self._provision(service)
            migrations.upgrade(service, self.url(database_setup.owner_of(service), service))
            self._administer(f"CREATE DATABASE {service}_template TEMPLATE {service}")
            self._templates.add(service)
            return
        owner = database_setup.owner_of(service)
        self._administer(f"DROP DATABASE IF EXISTS {service} WITH (FORCE)")
        self._administer(f"CREATE DATABASE {service} TEMPLATE {service}_template OWNER {owner}")
        self._provision(service)

    def _provision(self, service):
        database_setup.provision(
            self.url(postgres_server.ADMIN, "postgres"),
            str(service),
            owner_password=password_of(database_setup.owner_of(service)),
            service_password=password_of(service),
        )

    def _administer(self, statement):
        with psycopg.connect(self.url(postgres_server.ADMIN, "postgres"), autocommit=True) as db:
            db.execute(statement)
