"""Asks a consumer for as many messages as there are free workers.

nats-py and FastStream ask anew for each message, which costs more than most handlers do.
"""

import asyncio
import json
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from secrets import token_hex

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.js.api import Header

from countersign_contracts.topology import Channel, ServiceName, inbox_prefix
from countersign_runtime.bus.broker_setup import ACK_WAIT_SECONDS
from countersign_runtime.failures import BROKER_ERRORS

BATCH = 16
"""At most this many wait for redelivery behind a replica that has frozen."""
EXPIRY_SECONDS = 3
# A little before it expires, so that there is no moment without a request.
RENEWAL_SECONDS = EXPIRY_SECONDS - 0.1
PAUSE_SECONDS = 0.5
DRAIN_SECONDS = 15
_EXPIRED = "408"


class Pull:
    def __init__(
        self,
        channel: Channel,
        service: ServiceName,
        workers: int,
        handle: Callable[[Msg], Coroutine[None, None, None]],
    ) -> None:
        self.inbox = f"{inbox_prefix(service)}.{token_hex(8)}"
        """Where the messages arrive."""
        self._running: set[asyncio.Task[None]] = set()
        self._next = f"$JS.API.CONSUMER.MSG.NEXT.{channel.stream}.{channel.durable(service)}"
        self._workers, self._owed = workers, 0
        self._handle, self._due = handle, asyncio.Event()
        self._subscription: Subscription | None = None

    async def subscribe(self, connection: Client) -> None:
        self._subscription = await connection.subscribe(self.inbox, cb=self.take)

    async def keep_asking(self, connection: Client) -> None:
        while True:
            self._due.clear()
            self._owed = min(BATCH, self._workers - len(self._running))
            if self._owed and connection.is_connected:
                request = {"batch": self._owed, "expires": EXPIRY_SECONDS * 10**9}
                with suppress(*BROKER_ERRORS):
                    await connection.publish(self._next, json.dumps(request).encode(), self.inbox)
            with suppress(TimeoutError):
                async with asyncio.timeout(RENEWAL_SECONDS):
                    await self._due.wait()

    async def take(self, message: Msg) -> None:
        if not message.reply:
            return self.note_status((message.headers or {}).get(Header.STATUS, ""))
        while len(self._running) >= self._workers:  # two requests have overlapped
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        task = asyncio.create_task(self._handle(message))
        self._running.add(task)
        task.add_done_callback(self._finished)
        self._owed -= 1
        return self._ask_if_none_owed()

    async def finish(self) -> None:
        if self._subscription:
            with suppress(*BROKER_ERRORS):
                await self._subscription.unsubscribe()
        if self._running:
            _, unfinished = await asyncio.wait(self._running, timeout=DRAIN_SECONDS)
            for task in unfinished:
                task.cancel()

    def note_status(self, status: str) -> None:
        """A server may refuse a request at once, and asking again as fast would spin."""
        if status != _EXPIRED:
            asyncio.get_running_loop().call_later(PAUSE_SECONDS, self.ask_again)

    def ask_again(self) -> None:
        self._due.set()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        self._ask_if_none_owed()

    def _ask_if_none_owed(self) -> None:
        if self._owed <= 0:
            self._due.set()


@contextmanager
def kept_from_redelivery(message: Msg) -> Iterator[None]:
    """A short acknowledgement wait recovers fast from a crash; this lets slow work outlast it."""

    loop = asyncio.get_running_loop()
    reporter: asyncio.TimerHandle | asyncio.Task[None]

    async def report_progress() -> None:
        while True:
            with suppress(*BROKER_ERRORS):
                await message.in_progress()
            await asyncio.sleep(ACK_WAIT_SECONDS / 3)

    def begin() -> None:
        nonlocal reporter
        reporter = loop.create_task(report_progress())

    reporter = loop.call_later(ACK_WAIT_SECONDS / 3, begin)
    try:
        yield
    finally:
        reporter.cancel()
