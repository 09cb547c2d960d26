"""A deployment without containers: Compose's settings, with its host names mapped to loopback."""

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import httpx2

from countersign_cli.stack import nats_server, postgres_server
from countersign_cli.stack.child import Child, stop_together, wait_until_ready
from countersign_cli.stack.ports import LOOPBACK, free_port
from tests.deploy.tools import containers, output_of
from tests.support.downloads import WHERE_DOWNLOADS_ARE

_HOST = re.compile(r"(?<=[/@])[a-z-]+:\d+(?=[/\"]|$)")
_OF_THIS_MACHINE = ("HOME", *WHERE_DOWNLOADS_ARE)
DATABASE_SERVERS = ("postgres", "approvals-postgres")


class Rehearsal:
    def __init__(self, deployment, folder, installed=None, in_image=None):
        """`installed` maps a container to the `bin` of its own environment, if it has one."""
        self.folder = folder
        self._installed, self._in_image = installed or {}, in_image or {}
        self._containers = containers(deployment)
        self._ports, self._servers, self._services = {}, [], {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        stop_together(list(self._services.values()))
        stop_together(self._servers)

    def release(self):
        """Starts empty servers, and runs the release step on them."""
        self._servers = [self._nats(), *map(self._postgres, DATABASE_SERVERS)]
        _start(self._servers)
        self.run("release", *self._containers["release"]["command"])

    def start(self, *services):
        for name in services:
            self._services[name] = Child(
                name,
                self._command(name),
                self.environment(name),
                self.folder / f"{name}.log",
                lambda name=name: self._is_ready(name),
                popen_options={"cwd": self.folder},
            )
        _start([self._services[name] for name in services])

    def stop(self, service):
        self._services[service].stop()

    def run(self, container, *arguments):
        command = self._bin(container) / "countersign"
        return output_of(command, *arguments, env=self.environment(container), cwd=self.folder)

    def rows(self, *arguments):
        return [json.loads(line) for line in self.run("cli", *arguments, "--json").splitlines()]

    def environment(self, container):
        given = {
            name: _HOST.sub(lambda host: f"{LOOPBACK}:{self.port(host[0])}", value)
            for name, value in self._containers[container]["environment"].items()
        }
        for name in given.keys() & {"COUNTERSIGN_PORT", "COUNTERSIGN_INTERNAL_PORT"}:
            given[name] = str(self.port(f"{container}:{given[name]}"))
        given["COUNTERSIGN_HOST"] = LOOPBACK
        if "COUNTERSIGN_WEAVIATE_URL" in given:  # by default a fixed port on the URL's host
            given["COUNTERSIGN_WEAVIATE_GRPC"] = f"{LOOPBACK}:{self.port('weaviate:50051')}"
        machine = {name: os.environ[name] for name in _OF_THIS_MACHINE if name in os.environ}
        return machine | self._in_image | given

    def port(self, address):
        assert address.partition(":")[0] in self._containers, f"{address} is no container's"
        if address not in self._ports:
            self._ports[address] = free_port()
        return self._ports[address]

    def request(self, method, address, path, **options):
        url = f"http://{LOOPBACK}:{self.port(address)}{path}"
        return httpx2.request(method, url, trust_env=False, verify=False, timeout=40, **options)

    def readiness(self, service):
        return self.request("GET", f"{service}:9000", "/readyz").json()

    def script_environment(self):
        """Puts a `docker` on PATH whose `compose exec` runs a program against our Postgres."""
        cases = "".join(
            f"{server}) export PGPORT={self.port(f'{server}:5432')} "
            f"PGPASSWORD={self._admin_password(server)};;\n"
            for server in DATABASE_SERVERS
        )
        stand_in = self.folder / "docker"
        stand_in.write_text(
            '#!/bin/sh\nwhile [ "$1" != -T ]; do shift; done\n'
            f'case "$2" in\n{cases}*) exit 1;;\nesac\nshift 2\nexec "$@"\n'
        )
        stand_in.chmod(0o700)
        return {"PATH": f"{self.folder}:{self._postgres_programs}:{os.defpath}", "PGHOST": LOOPBACK}

    def _is_ready(self, service):
        """But for Weaviate, which has no build that runs outside its container."""
        with suppress(httpx2.TransportError):
            return set((self.readiness(service) | {"weaviate": "ok"}).values()) == {"ok"}
        return False

    def _command(self, service):
        if service in self._installed:
            return [self._installed[service] / f"countersign-{service}"]
        return [sys.executable, "-m", f"countersign_{service}"]  # the root has no such scripts

    def _bin(self, container):
        return self._installed.get(container, Path(sys.executable).parent)

    def _admin_password(self, server):
        return self._containers[server]["environment"]["POSTGRES_PASSWORD"]

    def _nats(self):
        port, compose = self.port("nats:4222"), self._containers["nats"]
        paths = {
            volume["target"]: volume["source"] if volume["type"] == "bind" else self.folder
            for volume in compose["volumes"]
        } | {"8222": str(self.port("nats:8222"))}
        flags = [paths.get(word, word) for word in compose["command"]]
        command = [nats_server.find_or_fetch(print), *flags, f"--addr={LOOPBACK}", f"--port={port}"]
        return Child(
            "nats", command, {}, self.folder / "nats.log", lambda: nats_server.greets(port)
        )

    def _postgres(self, server):
        data = self.folder / server
        self._postgres_programs = postgres_server.find_or_fetch(data, print)
        flags = self._containers[server]["command"][1:]
        return postgres_server.configure(
            self._postgres_programs,
            data,
            self.port(f"{server}:5432"),
            self._admin_password(server),
            self.folder / f"{server}.log",
            dict(flag.removeprefix("--").split("=") for flag in flags) | {"fsync": "off"},
        )


def _start(children):
    for child in children:
        child.spawn()
    wait_until_ready(children, seconds=240)
