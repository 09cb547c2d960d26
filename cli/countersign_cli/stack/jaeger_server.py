"""Finds or fetches Jaeger, which keeps recent traces in memory. The stack can do without it."""

import shutil
import signal
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from countersign_cli.stack import downloads
from countersign_cli.stack.child import Child
from countersign_cli.stack.ports import LOOPBACK, free_port, serves
from countersign_runtime.telemetry.trace_export import (
    OTLP_ENDPOINTS,
    ZIPKIN_ENDPOINT,
    chosen_protocol,
)

PROGRAM = "jaeger-all-in-one"
SWITCH = "COUNTERSIGN_JAEGER"
KEPT_TRACES = 2000
FETCH_AGAIN_AFTER_SECONDS = 24 * 3600

_DOWNLOAD = "jaeger-conda-forge"
# Each defaults to a fixed port on every interface.
_LISTENERS = (
    "ADMIN_HTTP_HOST_PORT",
    "COLLECTOR_GRPC_SERVER_HOST_PORT",
    "COLLECTOR_HTTP_SERVER_HOST_PORT",
    "COLLECTOR_ZIPKIN_HOST_PORT",
    "HTTP_SERVER_HOST_PORT",
    "PROCESSOR_JAEGER_BINARY_SERVER_HOST_PORT",
    "PROCESSOR_JAEGER_COMPACT_SERVER_HOST_PORT",
    "PROCESSOR_ZIPKIN_COMPACT_SERVER_HOST_PORT",
    "QUERY_GRPC_SERVER_HOST_PORT",
    "QUERY_HTTP_SERVER_HOST_PORT",
)


@dataclass(frozen=True)
class Jaeger:
    child: Child
    url: str
    settings: Mapping[str, str]
    """What the services need in order to send to it, and to link to it."""


def is_wanted(environment: Mapping[str, str]) -> bool:
    switch = environment.get(SWITCH, "").strip().lower() or "true"
    if switch not in ("true", "1", "false", "0"):
        raise click.ClickException(f"{SWITCH}: should be true or false")
    try:
        chosen_protocol(environment)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    own_choice = any(
        map(environment.get, (*OTLP_ENDPOINTS, ZIPKIN_ENDPOINT, "OTEL_TRACES_EXPORTER"))
    )
    disabled = environment.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"
    return switch in ("true", "1") and not own_choice and not disabled


def find_or_fetch(report: downloads.Report) -> Path | None:
    if installed := shutil.which(PROGRAM):
        return Path(installed).absolute()
    for folder in downloads.fetched(_DOWNLOAD):
        return folder / "bin" / PROGRAM
    failed = downloads.servers_folder() / f"{_DOWNLOAD}.failed"
    if failed.exists() and time.time() - failed.stat().st_mtime < FETCH_AGAIN_AFTER_SECONDS:
        report(f"No Jaeger: it could not be fetched last time. Delete {failed} to try again now.")
        return None
    report("Fetching Jaeger from conda-forge (first start only)")
    try:
        return downloads.from_conda_forge(PROGRAM, _DOWNLOAD) / "bin" / PROGRAM
    except (downloads.DownloadFailed, OSError) as error:
        report(f"Carrying on without Jaeger, which could not be fetched: {error}")
        with suppress(OSError):
            failed.touch()
        return None


def configure(program: Path, log: Path, taken: tuple[int, ...]) -> Jaeger:
    ports = {name: free_port(besides=taken) for name in _LISTENERS}
    addresses = {name: f"{LOOPBACK}:{port}" for name, port in ports.items()}
    # Variables rather than flags, because a version ignores those that it does not know.
    environment = addresses | {
        "COLLECTOR_OTLP_ENABLED": "false",
        "MEMORY_MAX_TRACES": str(KEPT_TRACES),
        "GOMEMLIMIT": "200MiB",
        "JAEGER_DISABLED": "true",  # its traces of itself
        "METRICS_BACKEND": "none",
        "LOG_LEVEL": "warn",
    }
    used = (ports["COLLECTOR_ZIPKIN_HOST_PORT"], ports["QUERY_HTTP_SERVER_HOST_PORT"])
    child = Child(
        "jaeger",
        [program],
        environment,
        log,
        lambda: all(map(_listens, used)),
        lambda: serves(ports["QUERY_HTTP_SERVER_HOST_PORT"], "/"),
        stop_signal=signal.SIGKILL,  # it has nothing to save
    )
    url = f"http://{addresses['QUERY_HTTP_SERVER_HOST_PORT']}"
    settings = {
        # conda-forge's build predates OTLP.
        "OTEL_TRACES_EXPORTER": "zipkin",
        ZIPKIN_ENDPOINT: f"http://{addresses['COLLECTOR_ZIPKIN_HOST_PORT']}/api/v2/spans",
        "COUNTERSIGN_JAEGER_URL": url,
    }
    return Jaeger(child, url, settings)


def _listens(port: int) -> bool:
    try:
        socket.create_connection((LOOPBACK, port), timeout=1).close()
    except OSError:
        return False
    return True
