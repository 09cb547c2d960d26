"""The system under test: real processes on loopback, built from the local stack's own pieces."""

import asyncio
import os
import shutil
import sys
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

import nats

from countersign_cli.client import Stack
from countersign_cli.stack import nats_server, postgres_server, setup
from countersign_cli.stack.child import Child, stop_together
from countersign_cli.stack.model_download import ensuring_models
from countersign_cli.stack.ports import free_port, serves
from countersign_cli.stack.wiring import Wiring, fresh_secrets
from countersign_contracts.topology import APPROVALS, CHANNELS, GATEWAY, ServiceName
from countersign_runtime.bus import broker_setup
from tests.chaos import broker
from tests.support.downloads import WHERE_DOWNLOADS_ARE

PATIENCE_SECONDS = 300
BROKER_TROUBLE = (nats.errors.Error, TimeoutError, OSError)


class Rig:
    def __init__(self, folder, replicas, nodes, settings):
        self._folder, self._logs = folder, folder / "logs"
        self.wiring = Wiring.on_free_ports(fresh_secrets(), free_port())
        self.replicas = [self._on_its_own_ports() for _ in range(replicas)]
        self._nats_ports = [free_port() for _ in range(nodes)]
        self.nats_url = ",".join(map(nats_server.url, self._nats_ports))
        self.nodes = self._cluster()
        self.postgres = postgres_server.configure(
            postgres_server.find_or_fetch(folder / "postgres", print),
            folder / "postgres",
            self.wiring.postgres_port,
            self.wiring.postgres_password(postgres_server.ADMIN),
            self._logs / "postgres.log",
        )
        self.services = {
            name: [self._service(name, number, settings) for number in range(replicas)]
            for name in ServiceName
        }

    @asynccontextmanager
    async def running(self):
        services = [child for replicas in self.services.values() for child in replicas]
        try:
            with ensuring_models():
                await self.start(self.postgres, *self.nodes)
            await asyncio.gather(
                self.provision_broker(), asyncio.to_thread(setup.migrate_databases, self.wiring)
            )
            await self.start(*services)
            yield self
        finally:
            stop_together(services, seconds=0)
            stop_together([self.postgres, *self.nodes])

    @property
    def operator(self):
        wiring = self.replicas[0]
        running = {
            "gateway_url": wiring.public_url(GATEWAY),
            "approvals_url": wiring.public_url(APPROVALS),
            "internal_urls": {name: wiring.internal_url(name) for name in ServiceName},
        }
        return Stack.described_by(running, wiring.secrets)

    async def start(self, *children):
        """Like any supervisor, it starts again what exits: another fault may be in its way."""
        deadline, waiting = time.monotonic() + PATIENCE_SECONDS, list(children)
        while waiting:
            if time.monotonic() > deadline:
                raise waiting[0].failure("did not become ready")
            for child in waiting:
                if not child.pid:
                    child.spawn()
            await asyncio.sleep(0.4)
            waiting = [child for child in waiting if not await asyncio.to_thread(child.is_ready)]

    def erase_store(self, node):
        shutil.rmtree(self._folder / node.name / "jetstream")

    async def provision_broker(self):
        password = self.wiring.nats_passwords[broker_setup.ADMIN]
        await _once_it_has_a_leader(
            partial(broker_setup.provision, self.nats_url, password, len(self.nodes))
        )

    async def delete_consumers(self):
        async with self.jetstream() as jetstream:

            async def delete(stream, durable):
                with suppress(nats.js.errors.NotFoundError):
                    await jetstream.delete_consumer(stream, durable)

            for stream, durable in consumers():
                await _once_it_has_a_leader(partial(delete, stream, durable))

    @asynccontextmanager
    async def jetstream(self):
        connection = await nats.connect(
            self.nats_url.split(","),
            user=broker_setup.ADMIN,
            password=self.wiring.nats_passwords[broker_setup.ADMIN],
        )
        try:
            yield connection.jetstream()
        finally:
            await connection.close()

    def _on_its_own_ports(self):
        return replace(
            self.wiring,
            public_ports={name: free_port() for name in self.wiring.public_ports},
            internal_ports={name: free_port() for name in ServiceName},
        )

    def _cluster(self):
        program = broker.program_for(len(self._nats_ports), print)
        routes = [nats_server.url(free_port()) for _ in self._nats_ports]
        nodes = []
        for number, (port, route) in enumerate(zip(self._nats_ports, routes, strict=True), 1):
            name = f"nats-{number}"
            folder, log = self._folder / name, self._logs / f"{name}.log"
            node = nats_server.configure(program, folder, port, self.wiring.nats_passwords, log)
            flags = ["--name", name]
            if len(routes) > 1:
                flags += ["--cluster_name", "chaos", "--cluster", route]
                flags += ["--routes", ",".join(other for other in routes if other != route)]
            nodes.append(replace(node, name=name, command=[*node.command, *flags]))
        return nodes

    def _service(self, service, number, settings):
        wiring, name = self.replicas[number], f"{service}-{number + 1}"
        inherited = {
            variable: value
            for variable, value in os.environ.items()
            if variable in WHERE_DOWNLOADS_ARE
            or not variable.upper().startswith(("COUNTERSIGN_", "ANTHROPIC_", "OTEL_"))
        }
        environment = wiring.environment(service, inherited | settings, demo=False)
        return Child(
            name,
            [sys.executable, "-P", "-m", f"countersign_{service}"],
            environment | {"COUNTERSIGN_NATS_URL": self.nats_url},
            self._logs / f"{name}.log",
            partial(serves, wiring.internal_ports[service], "/readyz"),
        )


def consumers():
    return [
        (channel.stream, channel.durable(service))
        for channel in CHANNELS
        for service in channel.consumers
    ]


async def _once_it_has_a_leader(request):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await request()
        except BROKER_TROUBLE:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.5)
