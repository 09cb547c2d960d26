"""Runs the floor on the same NATS and Postgres as the stack that it is compared with."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import nats
import psycopg

from countersign_cli.bench import floor
from countersign_cli.stack import postgres_server
from countersign_cli.stack.child import Child, stop_together, wait_until_ready
from countersign_cli.stack.ports import LOOPBACK, free_port, why_unusable
from countersign_cli.stack.scratch import Scratch
from countersign_runtime.bus.broker_setup import ADMIN


def admin_url(scratch: Scratch, database: str = "postgres") -> str:
    password = scratch.secrets[f"postgres.{postgres_server.ADMIN}"]
    port = scratch.running["ports"]["postgres"]
    return postgres_server.url(port, postgres_server.ADMIN, password, database)


@contextmanager
def running_floor(scratch: Scratch) -> Iterator[str]:
    """Yields its address."""
    password, port = scratch.secrets[f"nats.{ADMIN}"], free_port()
    nats_url = f"nats://{ADMIN}:{password}@{LOOPBACK}:{scratch.running['ports']['nats']}"
    asyncio.run(_add_stream(nats_url))
    with psycopg.connect(admin_url(scratch)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS floor (body bytea)")
    children = [
        Child(
            f"floor {hop}",
            [sys.executable, "-P", "-m", floor.__name__, str(hop), str(port)],
            {**os.environ, "FLOOR_NATS": nats_url, "FLOOR_POSTGRES": admin_url(scratch)},
            scratch.home.logs / "floor.log",
            lambda: why_unusable(port) is not None,
            stop_signal=signal.SIGKILL,
        )
        for hop in range(1, floor.HOPS + 1)
    ]
    try:
        for child in children:
            child.spawn()
        wait_until_ready(children)
        yield f"http://{LOOPBACK}:{port}"
    finally:
        stop_together(children)


async def _add_stream(url: str) -> None:
    connection = await nats.connect(url)
    await connection.jetstream().add_stream(name=floor.STREAM, subjects=["floor.*"])
    await connection.close()
