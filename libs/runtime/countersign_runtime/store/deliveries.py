"""Calls to the outside world: stored with their cause, then made at least once, in order by key."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

import structlog
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    DateTime,
    Integer,
    MetaData,
    Table,
    Text,
    Uuid,
    and_,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import JSONB, insert

from countersign_runtime.failures import NotYet, Unacceptable, describe
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.telemetry import metrics
from countersign_runtime.telemetry.tracing import continued, current_context, mark_failed

log = structlog.get_logger(__name__)

# Renewed while the call runs, so it only lapses when a replica dies or freezes.
LEASE = timedelta(seconds=10)
AT_ONCE = 16
GRACE_SECONDS = 3
# Kept inside the stored body, and taken out before `perform` sees it.
_TRACE = "_trace"

# A service that uses it declares it with `deliveries.to_metadata(metadata)`.
deliveries = Table(
    "deliveries",
    MetaData(),
    Column("queue", Text, primary_key=True),
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger),
    Column("key", Text),
    Column("body", JSONB),
    Column("attempts", Integer),
    Column("due_at", DateTime(timezone=True)),
    Column("leased_until", DateTime(timezone=True)),
)

# Migrations run this, so it never changes.
DELIVERIES = """
CREATE TABLE deliveries (
    queue        text,
    id           uuid,
    position     bigint GENERATED ALWAYS AS IDENTITY,
    key          text NOT NULL,
    body         jsonb NOT NULL,
    attempts     integer NOT NULL DEFAULT 0,
    due_at       timestamptz NOT NULL DEFAULT now(),
    leased_until timestamptz,
    PRIMARY KEY (queue, id)
);
CREATE INDEX deliveries_in_order ON deliveries (queue, key, position);
"""


@dataclass(frozen=True)
class Delivery:
    id: UUID
    key: str
    body: dict[str, Any]
    attempts: int
    """Counting this one."""
    trace: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Backoff:
    first_seconds: float = 1
    longest_seconds: float = 3600

    def after(self, attempts: int) -> float:
        return min(self.first_seconds * 2.0 ** min(attempts - 1, 30), self.longest_seconds)


@dataclass(frozen=True)
class GiveUp:
    """After so many attempts, or at once if the call raises `Unacceptable`."""

    attempts: int
    then: Callable[[UnitOfWork, Delivery, str], Awaitable[None]]
    """Gets the reason, in the transaction that removes the delivery."""


class Deliveries:
    """One queue. `perform` runs outside any transaction, and raises to be tried again."""

    def __init__(
        self,
        service: Service,
        database: Database,
        queue: str,
        perform: Callable[[Delivery], Awaitable[None]],
        backoff: Backoff,
        give_up: GiveUp | None = None,
    ) -> None:
        self._database, self._queue, self._perform = database, queue, perform
        self._backoff, self._give_up = backoff, give_up
        self._running: dict[asyncio.Task[None], Delivery] = {}
        self._wake = service.every(1, self._start_what_is_due)
        self._failing = metrics.FAILING_DELIVERIES.labels(service.name, queue)
        service.on_scrape.append(self._measure)
        service.on_stop.insert(0, self._finish)  # before the database closes

    async def add(self, work: UnitOfWork, id: UUID, key: str, body: dict[str, Any]) -> None:
        """The order within a key is that of adding, if the caller holds a lock on the key."""
        row = {
            "queue": self._queue,
            "id": id,
            "key": key,
            "body": body | {_TRACE: current_context()},
        }
        await work.db.execute(insert(deliveries).values(row).on_conflict_do_nothing())
        work.after_commit.append(self._hurry)

    async def _measure(self) -> None:
        failing = select(func.count()).where(
            deliveries.c.queue == self._queue, deliveries.c.attempts > 1
        )
        async with self._database.reading() as db:
            self._failing.set(await db.scalar(failing) or 0)

    async def _hurry(self) -> None:
        self._wake()

    async def _start_what_is_due(self) -> None:
        row, earlier = deliveries.c, deliveries.alias().c
        due = (
            select(row.id)
            .where(
                row.queue == self._queue,
                row.due_at <= func.now(),
                or_(row.leased_until.is_(None), row.leased_until < func.now()),
                ~exists().where(
                    earlier.queue == row.queue,
                    earlier.key == row.key,
                    earlier.position < row.position,
                ),
            )
            .order_by(row.due_at)
            .limit(AT_ONCE - len(self._running))
            .with_for_update(skip_locked=True)
            .cte()
        )
        lease = update(deliveries).values(leased_until=func.now() + LEASE)
        async with self._database.transaction() as work:
            if held := [self._still_ours(delivery) for delivery in self._running.values()]:
                await work.db.execute(lease.where(or_(*held), row.leased_until.is_not(None)))
            claimed = await work.db.execute(
                lease.where(row.queue == self._queue, row.id == due.c.id)
                .values(attempts=row.attempts + 1)
                .returning(row.id, row.key, row.body, row.attempts)
            )
        for stored in claimed:
            trace = stored.body.pop(_TRACE, {})
            delivery = Delivery(stored.id, stored.key, stored.body, stored.attempts, trace)
            task = asyncio.create_task(self._attempt(delivery))
            self._running[task] = delivery
            task.add_done_callback(self._forget)

    async def _attempt(self, delivery: Delivery) -> None:
        with continued(delivery.trace, f"deliver {self._queue}") as span:
            span.set_attribute("countersign.delivery.attempt", delivery.attempts)
            try:
                await self._perform(delivery)
            except Exception as error:
                mark_failed(span, type(error).__name__)
                await self._note_failure(delivery, error)
            else:
                async with self._database.transaction() as work:
                    await work.db.execute(delete(deliveries).where(self._still_ours(delivery)))

    async def _note_failure(self, delivery: Delivery, error: Exception) -> None:
        log.warning(
            "delivery failed",
            queue=self._queue,
            id=delivery.id,
            attempts=delivery.attempts,
            reason=describe(error),
            exc_info=None if isinstance(error, NotYet | Unacceptable) else error,
        )
        give_up, ours = self._give_up, self._still_ours(delivery)
        async with self._database.transaction() as work:
            if give_up and (
                delivery.attempts >= give_up.attempts or isinstance(error, Unacceptable)
            ):
                if await work.db.scalar(delete(deliveries).where(ours).returning(deliveries.c.id)):
                    await give_up.then(work, delivery, describe(error))
                return
            pause = self._backoff.after(delivery.attempts)
            due_at = func.now() + timedelta(seconds=pause)
            await work.db.execute(
                update(deliveries).where(ours).values(due_at=due_at, leased_until=None)
            )
        asyncio.get_running_loop().call_later(pause, self._wake)

    def _still_ours(self, delivery: Delivery) -> ColumnElement[bool]:
        """A replica that took the lease over has counted another attempt."""
        row = deliveries.c
        return and_(
            row.queue == self._queue, row.id == delivery.id, row.attempts == delivery.attempts
        )

    def _forget(self, task: asyncio.Task[None]) -> None:
        delivery = self._running.pop(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            log.warning("delivery left to its lease", id=delivery.id, reason=describe(error))
        self._wake()

    async def _finish(self) -> None:
        if self._running:
            _, unfinished = await asyncio.wait(list(self._running), timeout=GRACE_SECONDS)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)
