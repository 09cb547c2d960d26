"""Ports on loopback."""

import random
import socket
from http.client import HTTPConnection, HTTPException
from itertools import cycle

import click

LOOPBACK = "127.0.0.1"

# Below the range that outgoing connections draw from, so that none of them takes a child's
# port while it restarts.
_CANDIDATES = cycle(random.sample(range(10_000, 21_000), 11_000))


def why_unusable(port: int) -> OSError | None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        return error
    return None


def free_port(*, besides: tuple[int, ...] = ()) -> int:
    for _ in range(1000):
        port = next(_CANDIDATES)
        if port not in besides and not why_unusable(port):
            return port
    raise click.ClickException(f"No port on {LOOPBACK} can be opened. Is loopback up?")


def serves(port: int, path: str) -> bool:
    connection = HTTPConnection(LOOPBACK, port, timeout=1)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
