"""Carries committed outbox rows to the broker, at least once."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, any_, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from countersign_contracts.topology import CHANNELS
from countersign_runtime.bus.broker_setup import STREAM_RETENTION
from countersign_runtime.bus.envelope import Envelope
from countersign_runtime.bus.jetstream import Bus
from countersign_runtime.failures import NotYet
from countersign_runtime.store.connections import Connections
from countersign_runtime.store.forgetting import drop_erased, hold_off_erasure
from countersign_runtime.store.tables import outbox

# A younger unsent row is most likely on its way already, from the process that wrote it.
OVERDUE = timedelta(seconds=2)
# NATS syncs to disk every two minutes, so a power cut can lose what it acknowledged since.
SYNC_INTERVAL = timedelta(minutes=2)
REPLAY_WINDOW = timedelta(minutes=3)
BATCH = 200

_IS_OVERDUE = outbox.c.sent_at.is_(None) & (outbox.c.created_at < func.now() - OVERDUE)
# Sending a row again keeps it longer, and it must not outlast the inbox rows that recognise it.
_RETAINED = outbox.c.created_at > func.now() - STREAM_RETENTION


class Relay:
    def __init__(self, connections: Connections, bus: Bus) -> None:
        self._connections, self._bus = connections, bus
        self._sending: set[asyncio.Task[None]] = set()
        self._sent: set[UUID] = set()
        self._broker_may_have_lost_some = True
        self._beginnings: dict[str, datetime] = {}
        bus.on_reconnect.append(self._doubt_the_broker)

    def send_now(self, envelopes: Iterable[Envelope]) -> None:
        """Straight after a commit. Whatever it misses, `sweep` sends."""
        for envelope in envelopes:
            task = asyncio.create_task(self._send(envelope))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)

    async def sweep(self) -> None:
        if self._broker_may_have_lost_some and self._bus.connected:
            self._broker_may_have_lost_some = False
            try:
                await self._replay_latest()
            except Exception:
                self._broker_may_have_lost_some = True
                raise
        await self._record_sent()
        while self._bus.connected and (overdue := await self._load(_IS_OVERDUE)):
            await asyncio.gather(*map(self._send, overdue))
            if not self._sent:
                raise NotYet("NATS stored none of the overdue outbox rows")
            await self._record_sent()

    async def refill_new_streams(self) -> None:
        """A stream cannot hold what was sent before it began, so those rows are unsent again."""
        if not self._bus.connected:
            return
        for stream, begun in (await self._bus.stream_beginnings()).items():
            if self._beginnings.get(stream) == begun:
                continue
            subjects = [channel.subject for channel in CHANNELS if channel.stream == stream]
            lost = update(outbox).where(
                outbox.c.sent_at < begun, outbox.c.subject.in_(subjects), _RETAINED
            )
            async with self._connections.writing() as db:
                await db.execute(lost.values(sent_at=None))
            if stream in self._beginnings:
                # The replay covers rows that were recorded late, and clocks that disagree.
                self._doubt_the_broker()
            self._beginnings[stream] = begun

    async def drain(self) -> None:
        await asyncio.gather(*self._sending)
        with suppress(NotYet):
            await self._record_sent()

    async def _send(self, envelope: Envelope) -> None:
        with suppress(NotYet):
            await self._bus.send(envelope)
            self._sent.add(envelope.id)

    async def _load(self, which: ColumnElement[bool]) -> list[Envelope]:
        query = (
            select(outbox.c.id, outbox.c.subject, outbox.c.body, outbox.c.trace)
            .where(which)
            .order_by(outbox.c.created_at)
            .limit(BATCH)
        )
        async with self._connections.reading() as db:
            return [Envelope(*row) for row in await db.execute(query)]

    async def _record_sent(self) -> None:
        if sent := list(self._sent):
            async with self._connections.writing() as db:
                await hold_off_erasure(db)
                await db.execute(update(outbox).where(_among(sent)).values(sent_at=func.now()))
                await drop_erased(db, _among(sent))
            self._sent.difference_update(sent)

    async def _replay_latest(self) -> None:
        """Rows keep their `sent_at` unless they may have been lost.

        Otherwise each replay would fall inside the next one's window, and a run of restarts would
        send ever more.
        """
        latest = select(func.max(outbox.c.sent_at)).scalar_subquery()
        recent = select(outbox.c.id, outbox.c.sent_at > latest - SYNC_INTERVAL).where(
            outbox.c.sent_at > latest - REPLAY_WINDOW, _RETAINED
        )
        async with self._connections.reading() as db:
            unsynced = dict((await db.execute(recent.order_by(outbox.c.created_at))).all())

        async def replay(envelope: Envelope) -> None:
            if await self._bus.send(envelope) and unsynced[envelope.id]:
                self._sent.add(envelope.id)

        ids = list(unsynced)
        for start in range(0, len(ids), BATCH):
            await asyncio.gather(*map(replay, await self._load(_among(ids[start : start + BATCH]))))

    def _doubt_the_broker(self) -> None:
        self._sent.clear()
        self._broker_may_have_lost_some = True


def _among(ids: list[UUID]) -> ColumnElement[bool]:
    return outbox.c.id == any_(literal(ids, ARRAY(outbox.c.id.type)))
