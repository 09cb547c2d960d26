"""A service's own database. State, inbox row and outbox rows commit together or not at all."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Event
from countersign_contracts.topology import CHANNEL_OF_EVENT
from countersign_runtime.bus.broker_setup import STREAM_RETENTION
from countersign_runtime.bus.envelope import Envelope
from countersign_runtime.bus.jetstream import E, Handler
from countersign_runtime.service import Service
from countersign_runtime.settings import DatabaseSettings
from countersign_runtime.store.connections import Connections
from countersign_runtime.store.forgetting import ERASED
from countersign_runtime.store.relay import Relay
from countersign_runtime.store.schema import require_migrated
from countersign_runtime.store.tables import inbox, outbox
from countersign_runtime.telemetry import metrics

# An event can be replayed until its outbox row goes, and then waits in the stream.
INBOX_RETENTION = 3 * STREAM_RETENTION

_RECEIVE = insert(inbox).on_conflict_do_nothing().returning(inbox.c.id)
_EMIT = insert(outbox).on_conflict_do_nothing()


@dataclass
class UnitOfWork:
    db: AsyncConnection
    emitted: list[Envelope] = field(default_factory=list)
    after_commit: list[Callable[[], Awaitable[None]]] = field(default_factory=list)

    def emit(self, event: Event) -> None:
        self.emitted.append(Envelope.of(event))

    async def is_first_to_receive(self, event: Event) -> bool:
        """Notes it in the inbox."""
        key = {"subject": CHANNEL_OF_EVENT[type(event)].subject, "id": event.id}
        return await self.db.scalar(_RECEIVE, key) is not None


class Database:
    def __init__(self, service: Service, settings: DatabaseSettings) -> None:
        self._service = service.name
        self._connections = Connections(settings.database_url.get_secret_value())
        self._relay = Relay(self._connections, service.bus)
        service.every(0.5, self._relay.sweep)
        service.bus.on_reconnect.append(service.every(5, self._relay.refill_new_streams))
        service.every(3600, self._prune)
        service.readiness["postgres"] = self._probe
        service.on_scrape.append(self._measure)
        service.on_stop += [self._relay.drain, self._connections.close]

    def reading(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self._connections.reading()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[UnitOfWork]:
        async with self._connections.writing() as db:
            work = UnitOfWork(db)
            yield work
            if work.emitted:
                await db.execute(_EMIT, [vars(envelope) for envelope in work.emitted])
        self._relay.send_now(work.emitted)
        for callback in work.after_commit:
            await callback()

    def once(self, handler: Callable[[E, UnitOfWork], Awaitable[None]]) -> Handler[E]:
        """Runs `handler` in a transaction, once for each event however often it is delivered."""

        async def handle(event: E) -> None:
            async with self.transaction() as work:
                if await work.is_first_to_receive(event):
                    await handler(event, work)

        return handle

    async def _probe(self) -> None:
        async with self.reading() as db:
            await require_migrated(db, self._service)

    async def _measure(self) -> None:
        age = func.extract("epoch", func.now() - func.min(outbox.c.created_at))
        async with self.reading() as db:
            seconds = await db.scalar(select(age).where(outbox.c.sent_at.is_(None)))
        metrics.OUTBOX_AGE.labels(self._service).set(seconds or 0)

    async def _prune(self) -> None:
        async with self._connections.writing() as db:
            await db.execute(delete(outbox).where(outbox.c.sent_at < func.now() - STREAM_RETENTION))
            old = inbox.c.received_at < func.now() - INBOX_RETENTION
            await db.execute(delete(inbox).where(old, inbox.c.subject != ERASED))
