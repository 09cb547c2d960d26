"""The `main` of every service."""

import argparse
import asyncio
import gc
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import TypeVar

import uvloop

from countersign_contracts.topology import ServiceName
from countersign_runtime.production import require_fit_for_production
from countersign_runtime.service import Service
from countersign_runtime.settings import DatabaseSettings, ServiceSettings, load
from countersign_runtime.telemetry.logs import configure_logs
from countersign_runtime.telemetry.trace_export import exporting_traces

S = TypeVar("S", bound=ServiceSettings)


def run(name: ServiceName, kind: type[S], build: Callable[[S], Service]) -> None:
    parser = argparse.ArgumentParser(f"countersign-{name}")
    actions = ["serve", "migrate"] if find_spec(f"countersign_{name}.migrations") else ["serve"]
    parser.add_argument("action", nargs="?", choices=actions, default="serve")
    if parser.parse_args().action == "migrate":
        # Imported here because a service without a database installs no Alembic.
        from countersign_runtime.store.migrations import upgrade

        upgrade(name, load(DatabaseSettings).database_url.get_secret_value())
        return
    settings = load(kind)
    require_fit_for_production(settings)
    configure_logs(name, settings.log_level)
    _allow_many_connections()
    with exporting_traces(name, settings.traces_per_second):
        uvloop.run(_serve_until_signalled(build(settings)))


def _allow_many_connections() -> None:
    """The usual soft limit of 1,024 open files is fewer than a gateway's event streams."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


async def _serve_until_signalled(service: Service) -> None:
    signalled = asyncio.Event()
    async with service.running():
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, signalled.set)
        # What start-up made lives for good, and scanning it again and again stalls turns.
        gc.freeze()
        gc.set_threshold(10_000)
        await signalled.wait()
