"""Servers from testcontainers, in the versions that deploy/compose.yaml pins."""

import os
import time
from functools import cache
from pathlib import Path

import yaml

from countersign_cli.stack.ports import LOOPBACK

COMPOSE_FILE = Path(__file__).parents[2] / "deploy" / "compose.yaml"
ANSWER_SECONDS = 3
READY_SECONDS = 120


@cache
def in_compose(server):
    return yaml.safe_load(COMPOSE_FILE.read_text())["services"][server]


def engine_answers():
    """Only a local engine counts, since tests share its loopback and its folders."""
    import docker

    try:
        address = os.environ.get("DOCKER_HOST") or docker.ContextAPI.get_current_context().Host
        if not address.startswith("unix://") or not Path(address[len("unix://") :]).exists():
            return False
        with docker.APIClient(address, timeout=ANSWER_SECONDS) as engine:
            return engine.ping()
    except Exception:  # the client's errors share no base class
        return False


class Container:
    """Stands where a local server's process would. Its ports and its data outlast a stop."""

    def __init__(self, server, ports, is_ready, **options):
        """`ports` maps the container's to the host's. `options` are DockerContainer's."""
        from testcontainers.core.container import DockerContainer

        self._server, self._is_ready, self._created = server, is_ready, False
        self._container = DockerContainer(in_compose(server)["image"], **options)
        # Docker would choose another port at each start, and open it on every interface.
        self._container.ports = {f"{inner}/tcp": (LOOPBACK, port) for inner, port in ports.items()}

    @property
    def pid(self):
        if not self._created:
            return None
        self._wrapped.reload()
        return self._wrapped.attrs["State"]["Pid"] or None

    def start(self):
        if self._created:
            self._wrapped.start()
        else:
            self._container.start()
            self._created = True
        deadline = time.monotonic() + READY_SECONDS
        while not self._is_ready():
            if not self.pid or time.monotonic() > deadline:
                log = self._wrapped.logs(tail=20).decode(errors="replace")
                raise RuntimeError(f"The {self._server} container did not become ready:\n{log}")
            time.sleep(0.05)

    def stop(self):
        if self._created:
            self._wrapped.stop(timeout=15)

    def remove(self):
        if self._created:
            self._container.stop()
            self._created = False

    @property
    def _wrapped(self):
        return self._container.get_wrapped_container()
