"""Publishes what nobody is waiting for, many to a write: each write wakes the broker."""

import asyncio
from contextlib import suppress

from nats.aio.client import Client

from countersign_runtime.failures import BROKER_ERRORS

DELAY_SECONDS = 0.04


class Unhurried:
    """What a crash loses here must be harmless, as an acknowledgement is."""

    def __init__(self, connection: Client) -> None:
        self._connection = connection
        self._waiting: list[tuple[str, bytes]] = []
        self._sending: asyncio.Task[None] | None = None

    def publish(self, subject: str, body: bytes = b"") -> None:
        if not self._waiting:
            self._sending = asyncio.create_task(self._send_soon())
        self._waiting.append((subject, body))

    async def drain(self) -> None:
        if self._sending:
            await self._sending

    async def _send_soon(self) -> None:
        await asyncio.sleep(DELAY_SECONDS)
        waiting, self._waiting = self._waiting, []
        with suppress(*BROKER_ERRORS):
            for subject, body in waiting:
                await self._connection.publish(subject, body)
