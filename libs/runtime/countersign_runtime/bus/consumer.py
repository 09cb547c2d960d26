"""A FastStream pull subscriber on one durable consumer, with several handlers running at once."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from faststream import AckPolicy
from faststream.nats import JStream, NatsBroker, PullSub
from faststream.nats.message import NatsMessage
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import JetStreamContext

from countersign_contracts.topology import Channel, ServiceName, inbox_prefix
from countersign_runtime.bus.broker_setup import ACK_WAIT_SECONDS
from countersign_runtime.failures import BROKER_ERRORS

FETCH_SECONDS = 3
# Short, because another replica may have taken the backlog by then.
BATCH_SECONDS = 0.05
PAUSE_SECONDS = 0.5
DRAIN_SECONDS = 15


class Consumer:
    def __init__(
        self,
        broker: NatsBroker,
        service: ServiceName,
        channel: Channel,
        workers: int,
        handle: Callable[[Msg], Coroutine[None, None, None]],
    ) -> None:
        self._workers, self._handle = workers, handle
        self._running: set[asyncio.Task[None]] = set()
        self._subscriber: Any = broker.subscriber(
            channel.subject,
            stream=JStream(str(channel.stream), declare=False),
            durable=channel.durable(service),
            pull_sub=PullSub(),
            inbox_prefix=f"{inbox_prefix(service)}.".encode(),
            ack_policy=AckPolicy.MANUAL,
            # Or a `reply_to` header could make us publish, with our rights, wherever it says.
            no_reply=True,
            decoder=undecoded,
        )
        self._subscriber(self._take)

    def pace(self, connection: Client) -> None:
        """Call it once the broker has started."""
        self._subscriber.subscription = _Paced(
            self._subscriber.subscription, connection, lambda: self._workers - len(self._running)
        )

    async def stop(self) -> None:
        """Lets the handlers that are running finish."""
        with suppress(*BROKER_ERRORS):
            await self._subscriber.stop()
        if self._running:
            _, unfinished = await asyncio.wait(self._running, timeout=DRAIN_SECONDS)
            for task in unfinished:
                task.cancel()

    async def _take(self, message: NatsMessage) -> None:
        """Returns, and so lets the next message be fetched, only when a worker is free.

        `max_workers` would fetch ahead, and keep messages from a replica that has room for them.
        """
        task = asyncio.create_task(self._work_on(message.raw_message))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        if len(self._running) >= self._workers:
            await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)

    async def _work_on(self, message: Msg) -> None:
        with _kept_from_redelivery(message):
            await self._handle(message)


class _Paced:
    """Decides how many to fetch, and when. FastStream would repeat a failed fetch at once."""

    def __init__(
        self,
        subscription: JetStreamContext.PullSubscription,
        connection: Client,
        free_workers: Callable[[], int],
    ) -> None:
        self._subscription, self._connection = subscription, connection
        self._free_workers, self._backlog = free_workers, 0
        self.unsubscribe = subscription.unsubscribe
        # One or two in a row are usual: the server's word that an earlier fetch has expired.
        self._failed_at = deque([0.0] * 3, maxlen=3)

    async def fetch(self, **_: Any) -> list[Msg]:
        # Without a connection, fetches would pile up and all be sent when it came back.
        if self._connection.is_connected:
            with suppress(*BROKER_ERRORS):
                return await self._fetch_what_waits()
        self._failed_at.append(time.monotonic())
        await asyncio.sleep(self._failed_at[0] + PAUSE_SECONDS - time.monotonic())
        return []

    async def _fetch_what_waits(self) -> list[Msg]:
        count = max(1, min(self._backlog, self._free_workers()))
        self._backlog = 0
        seconds = BATCH_SECONDS if count > 1 else FETCH_SECONDS
        messages = await self._subscription.fetch(count, seconds)
        self._backlog = messages[-1].metadata.num_pending if messages else 0
        return messages


async def undecoded(message: Any) -> Any:
    """Junk must reach the handler to be dead-lettered, so FastStream parses nothing."""
    return message


@contextmanager
def _kept_from_redelivery(message: Msg) -> Iterator[None]:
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
