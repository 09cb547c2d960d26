"""Requests, tickets and drafts, each with what has become of it."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Select, case
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.drafts.draft import DraftStatus
from countersign_approvals.queue.queue_items import SOURCES, Item, Kind
from countersign_approvals.staff.tour import Tour
from countersign_approvals.tables import approvals, drafts, tickets
from countersign_approvals.tickets.ticket import TicketStatus

_ROW = approvals.c
_APPROVED, _PAYOUT = _ROW.status == "approved", _ROW.payout_status
# One that was marked as sent can still fail, but only if part of it was to go to a card.
_CALLED_OFF = _ROW.reported_by.is_not(None) & (_ROW.by_hand_minor >= _ROW.payout_minor)

STANDINGS: dict[Kind, Mapping[str, ColumnElement[bool]]] = {
    "refunds": {
        "pending": _ROW.status == "pending",
        "awaiting_return": _APPROVED & (_PAYOUT == "awaiting_return"),
        "held": _APPROVED & (_PAYOUT == "held"),
        "under_way": _APPROVED & (_PAYOUT.is_(None) | _PAYOUT.in_(["submitted", "pending"])),
        "to_send": _APPROVED & (_PAYOUT == "to_send"),
        "paid": _APPROVED & (_PAYOUT == "succeeded"),
        "failed": _APPROVED & (_PAYOUT == "failed") & ~_CALLED_OFF,
        "called_off": _APPROVED & (_PAYOUT == "failed") & _CALLED_OFF,
        **{end: _ROW.status == end for end in ("rejected", "withdrawn", "expired", "superseded")},
    },
    "tickets": {status.value: tickets.c.status == status for status in TicketStatus},
    "drafts": {status.value: drafts.c.status == status for status in DraftStatus},
}
"""An approval is only the start, so an approved request stands where its payout does."""


class Record(Item):
    standing: str
    why: str | None = None
    """Of a payout that has not gone."""


def records(kind: Kind, tour: Tour | None = None) -> Select[*tuple[Any, ...]]:
    """Newest first."""
    source = SOURCES[kind]
    standing = case(*((holds, name) for name, holds in STANDINGS[kind].items()))
    query = source.items(tour).add_columns(standing.label("standing"))
    if source.table is approvals:
        query = query.add_columns(case((_APPROVED, _ROW.payout_detail)).label("why"))
    return query.order_by(source.table.c.position.desc())


async def read(db: AsyncConnection, query: Select[*tuple[Any, ...]], limit: int) -> list[Record]:
    rows = await db.execute(query.limit(limit))
    return [Record.model_validate(row) for row in rows.mappings()]
