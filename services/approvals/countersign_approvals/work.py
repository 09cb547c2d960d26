"""A transaction in this service, which can always write to the audit log."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.audit import Audit
from countersign_contracts.base import Event
from countersign_runtime.bus import E, Handler
from countersign_runtime.store.database import Database, UnitOfWork


@dataclass(frozen=True)
class Work:
    unit: UnitOfWork
    audit: Audit

    @property
    def db(self) -> AsyncConnection:
        return self.unit.db

    def emit(self, event: Event) -> None:
        self.unit.emit(event)

    async def record(
        self, actor: str, action: str, subject: object, reason: str = "", **details: Any
    ) -> None:
        await self.audit.record(self.db, actor, action, subject, reason, **details)


@dataclass(frozen=True)
class Store:
    database: Database
    audit: Audit

    def reading(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self.database.reading()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Work]:
        async with self.database.transaction() as unit:
            yield Work(unit, self.audit)

    def once(self, handler: Callable[[E, Work], Awaitable[None]]) -> Handler[E]:
        return self.database.once(lambda event, unit: handler(event, Work(unit, self.audit)))
