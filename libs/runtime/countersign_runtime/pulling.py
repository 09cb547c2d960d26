"""Asks a consumer for as many messages as there are free workers.

nats-py and FastStream ask anew for each message, which costs more than most handlers do.
"""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import suppress
from secrets import token_hex

import nats.errors
from nats.aio.client import Client

from countersign_contracts.topology import Channel, ServiceName, inbox_prefix

BATCH = 16
"""At most this many wait for redelivery behind a replica that has frozen."""
EXPIRY_SECONDS = 3
# A little before it expires, so that there is no moment without a request.
RENEWAL_SECONDS = EXPIRY_SECONDS - 0.1
PAUSE_SECONDS = 0.5
_EXPIRED = "408"


class Pull:
    def __init__(self, channel: Channel, service: ServiceName, workers: int) -> None:
        self.inbox = f"{inbox_prefix(service)}.{token_hex(8)}"
        """Where the messages arrive."""
        self.running: set[asyncio.Task[None]] = set()
        self._next = f"$JS.API.CONSUMER.MSG.NEXT.{channel.stream}.{channel.durable(service)}"
        self._workers, self._owed = workers, 0
        self._due = asyncio.Event()

    async def keep_asking(self, connection: Client) -> None:
        while True:
            self._due.clear()
            self._owed = min(BATCH, self._workers - len(self.running))
            if self._owed and connection.is_connected:
                request = {"batch": self._owed, "expires": EXPIRY_SECONDS * 10**9}
                with suppress(nats.errors.Error):
                    await connection.publish(self._next, json.dumps(request).encode(), self.inbox)
            with suppress(TimeoutError):
                async with asyncio.timeout(RENEWAL_SECONDS):
                    await self._due.wait()

    async def start(self, handling: Coroutine[None, None, None]) -> None:
        """Runs it for a message that has arrived."""
        while len(self.running) >= self._workers:  # two requests have overlapped
            await asyncio.wait(self.running, return_when=asyncio.FIRST_COMPLETED)
        task = asyncio.create_task(handling)
        self.running.add(task)
        task.add_done_callback(self._finished)
        self._owed -= 1
        self._ask_if_none_owed()

    def note_status(self, status: str) -> None:
        """A server may refuse a request at once, and asking again as fast would spin."""
        if status != _EXPIRED:
            asyncio.get_running_loop().call_later(PAUSE_SECONDS, self.ask_again)

    def ask_again(self) -> None:
        self._due.set()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.running.discard(task)
        self._ask_if_none_owed()

    def _ask_if_none_owed(self) -> None:
        if self._owed <= 0:
            self._due.set()
