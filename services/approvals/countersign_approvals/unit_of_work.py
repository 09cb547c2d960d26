"""A transaction in this service, which can also write to the audit log and alert the team."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.alerts import Alerts
from countersign_approvals.audit.log import Audit
from countersign_contracts.base import Event
from countersign_contracts.shop import COMMAND_LINE
from countersign_contracts.team import PersonReplied
from countersign_runtime.bus.jetstream import E, Handler
from countersign_runtime.store.database import Database, UnitOfWork

OPERATOR = COMMAND_LINE
CUSTOMER = "chat:customer"
REFUNDS_SERVICE = "service:refunds"
CLOCK = "service:approvals"
"""The actor when time alone has brought something about."""


@dataclass(frozen=True)
class Work:
    unit: UnitOfWork
    store: "Store"

    @property
    def db(self) -> AsyncConnection:
        return self.unit.db

    def emit(self, event: Event) -> None:
        self.unit.emit(event)

    async def record(
        self, actor: str, action: str, subject: object, reason: str = "", **details: Any
    ) -> None:
        await self.store.audit.record(self.db, actor, action, subject, reason, **details)

    async def alert(self, kind: str, id: UUID, headline: str) -> None:
        if self.store.alerts:
            await self.store.alerts.add(self.unit, kind, id, headline)

    async def send_reply(self, reply: PersonReplied, customer_email: str | None) -> None:
        """For words that a person wrote or approved."""
        self.emit(reply)
        if self.store.deliver_reply:
            await self.store.deliver_reply(self.unit, reply, customer_email)


@dataclass(frozen=True)
class Store:
    database: Database
    audit: Audit
    alerts: Alerts | None
    deliver_reply: Callable[[UnitOfWork, PersonReplied, str | None], Awaitable[None]] | None = None

    def reading(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self.database.reading()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Work]:
        async with self.database.transaction() as unit:
            yield Work(unit, self)

    def once(self, handler: Callable[[E, Work], Awaitable[None]]) -> Handler[E]:
        return self.database.once(lambda event, unit: handler(event, Work(unit, self)))
