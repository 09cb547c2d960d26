"""What the team has done in each conversation, or has yet to do. The gateway knows the rest."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, Table, Text, case, cast, func, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.queue.queue_items import SOURCES
from countersign_approvals.tables import approvals, drafts, tickets
from countersign_contracts.figures import Team, TeamWork
from countersign_contracts.refunds import ApprovalStatus, PayoutStatus

_IN_ORDER = list(TeamWork)
_RANK = {work: rank for rank, work in enumerate(_IN_ORDER)}
_UNDER_WAY = set(PayoutStatus) - {PayoutStatus.SUCCEEDED, PayoutStatus.FAILED}

_A = approvals.c
_is_approved = _A.status == ApprovalStatus.APPROVED
_is_pending = _A.status == ApprovalStatus.PENDING
IS_UNDER_WAY = _is_approved & (
    _A.payout_status.is_(None) | _A.payout_status.in_(sorted(_UNDER_WAY))
)
"""Approved, and neither carried out nor given up."""

_OF_A_REQUEST = (
    (_is_pending, TeamWork.REQUEST_OPEN),
    (_is_approved & (_A.payout_status == PayoutStatus.AWAITING_RETURN), TeamWork.RETURN_AWAITED),
    (IS_UNDER_WAY, TeamWork.PAYOUT_OPEN),
    (_A.replaced_by.is_not(None), None),  # its replacement counts
    (_A.requested_by.is_not(None), TeamWork.REQUEST_OF_STAFF),
    (_A.status == ApprovalStatus.REJECTED, TeamWork.REQUEST_REJECTED),
    (_A.status == ApprovalStatus.WITHDRAWN, TeamWork.REQUEST_WITHDRAWN),
    (_is_approved & (_A.payout_status == PayoutStatus.SUCCEEDED), TeamWork.REQUEST_DONE),
)
_RANK_IN = {
    approvals: case(
        *((holds, _RANK[work] if work else None) for holds, work in _OF_A_REQUEST),
        else_=_RANK[TeamWork.REQUEST_LAPSED],
    ),
    tickets: case(
        (SOURCES["tickets"].is_waiting, _RANK[TeamWork.TICKET_OPEN]),
        # One that closed by itself, as when a held payout went, was nobody's work.
        (tickets.c.resolved_by.is_not(None), _RANK[TeamWork.TICKET_RESOLVED]),
    ),
    drafts: case(
        (SOURCES["drafts"].is_waiting, _RANK[TeamWork.DRAFT_OPEN]),
        else_=_RANK[TeamWork.DRAFT_DECIDED],
    ),
}


async def since(db: AsyncConnection, start: datetime) -> Team:
    """Enough for every conversation that began at `start` or later."""
    recent = {s.table: s.is_waiting | (s.closed_at >= start) for s in SOURCES.values()}
    return await _team(db, recent.__getitem__)


async def in_conversation(db: AsyncConnection, id: UUID) -> Team:
    return await _team(db, lambda table: table.c.conversation_id == id)


async def _team(db: AsyncConnection, rows_of: Callable[[Table], ColumnElement[bool]]) -> Team:
    items = union_all(
        *(
            select(table.c.conversation_id.label("id"), rank.label("rank")).where(rows_of(table))
            for table, rank in _RANK_IN.items()
        )
    ).subquery()
    ranks = await db.execute(
        select(cast(items.c.id, Text), func.min(items.c.rank))
        .where(items.c.id.is_not(None), items.c.rank.is_not(None))
        .group_by(items.c.id)
    )
    open_orders = await db.scalars(select(_A.order_id).where(_is_pending | IS_UNDER_WAY).distinct())
    return Team(work={id: _IN_ORDER[rank] for id, rank in ranks}, open_orders=tuple(open_orders))
