"""Looks inside a scratch stack."""

from contextlib import suppress

import psutil

from countersign_cli.stack import postgres_server
from countersign_cli.stack.scratch import Scratch


def admin_url(scratch: Scratch, database: str = "postgres") -> str:
    password = scratch.secrets[f"postgres.{postgres_server.ADMIN}"]
    port = scratch.running["ports"]["postgres"]
    return postgres_server.url(port, postgres_server.ADMIN, password, database)


def processor_seconds(scratch: Scratch) -> float:
    """Used so far by the services and their servers. Other programs' load moves it little."""
    seconds = 0.0
    for process in psutil.Process(scratch.running["supervisor_pid"]).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            seconds += used.user + used.system + used.children_user + used.children_system
    return seconds
