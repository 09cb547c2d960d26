"""All that has happened with one customer, in time order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.queue.queue_items import SOURCES
from countersign_approvals.records import history
from countersign_approvals.records.history import Record

_LONG_AGO = datetime.min.replace(tzinfo=UTC)

Told = Mapping[str, Any]
"""An order or a conversation, as its own service describes it."""


@dataclass(frozen=True)
class Happening:
    at: datetime | None
    sort: Literal["order", "conversation", "record"]
    what: Told | Record


async def latest(
    db: AsyncConnection,
    email: str,
    orders: Sequence[Told],
    conversations: Sequence[Told],
    limit: int,
) -> list[Happening]:
    """Newest first, and then the orders that have no date."""
    story = [Happening(_moment(order["placed_at"]), "order", order) for order in orders]
    story += [Happening(_moment(c["created_at"]), "conversation", c) for c in conversations]
    # What a guest did before proving the address is still filed under the guest.
    proved = [UUID(talk["id"]) for talk in conversations if talk["proved"]]
    for kind, source in SOURCES.items():
        row = source.table.c
        theirs = (row.customer_email == email) | row.conversation_id.in_(proved)
        found = await history.read(db, history.records(kind).where(theirs), limit)
        story += [Happening(record.since, "record", record) for record in found]
    return sorted(story, key=lambda happening: happening.at or _LONG_AGO, reverse=True)[:limit]


def _moment(written: str | None) -> datetime | None:
    return datetime.fromisoformat(written) if written else None
