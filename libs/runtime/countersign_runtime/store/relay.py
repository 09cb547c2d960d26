"""Carries committed outbox rows to the broker, at least once."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from sqlalchemy import any_, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from countersign_runtime.bus import Bus
from countersign_runtime.envelope import Envelope
from countersign_runtime.failures import NotYet
from countersign_runtime.store.connections import Connections
from countersign_runtime.store.tables import outbox

# A younger unsent row is most likely on its way already, from the process that wrote it.
OVERDUE = timedelta(seconds=2)
# NATS syncs to disk every two minutes, so a power cut can lose what it acknowledged since.
REPLAY_WINDOW = timedelta(minutes=3)
BATCH = 200


class Relay:
    def __init__(self, connections: Connections, bus: Bus) -> None:
        self._connections, self._bus = connections, bus
        self._sending: set[asyncio.Task[None]] = set()
        self._sent: set[UUID] = set()
        self._broker_may_have_lost_some = True
        bus.on_reconnect.append(self._doubt_the_broker)

    def send_now(self, envelopes: Iterable[Envelope]) -> None:
        """The fast path, straight after a commit. Whatever it misses, `sweep` sends."""
        for envelope in envelopes:
            task = asyncio.create_task(self._send(envelope))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)

    async def sweep(self) -> None:
        if self._broker_may_have_lost_some:
            await self._replay_latest()
        await self._record_sent()
        while self._bus.connected and (overdue := await self._overdue()):
            await asyncio.gather(*map(self._send, overdue))
            if not self._sent:
                raise NotYet("NATS stored none of the overdue outbox rows")
            await self._record_sent()

    async def drain(self) -> None:
        await asyncio.gather(*self._sending)
        with suppress(NotYet):
            await self._record_sent()

    async def _send(self, envelope: Envelope) -> None:
        with suppress(NotYet):
            await self._bus.send(envelope)
            self._sent.add(envelope.id)

    async def _overdue(self) -> list[Envelope]:
        query = (
            select(outbox.c.id, outbox.c.subject, outbox.c.body, outbox.c.trace)
            .where(outbox.c.sent_at.is_(None), outbox.c.created_at < func.now() - OVERDUE)
            .order_by(outbox.c.created_at)
            .limit(BATCH)
        )
        async with self._connections.reading() as db:
            return [Envelope(*row) for row in await db.execute(query)]

    async def _record_sent(self) -> None:
        if sent := list(self._sent):
            among_sent = outbox.c.id == any_(literal(sent, ARRAY(outbox.c.id.type)))
            async with self._connections.writing() as db:
                await db.execute(update(outbox).where(among_sent).values(sent_at=func.now()))
            self._sent.difference_update(sent)

    async def _replay_latest(self) -> None:
        latest = select(func.max(outbox.c.sent_at)).scalar_subquery()
        async with self._connections.writing() as db:
            await db.execute(
                update(outbox).where(outbox.c.sent_at > latest - REPLAY_WINDOW).values(sent_at=None)
            )
        self._broker_may_have_lost_some = False

    def _doubt_the_broker(self) -> None:
        self._sent.clear()
        self._broker_may_have_lost_some = True
