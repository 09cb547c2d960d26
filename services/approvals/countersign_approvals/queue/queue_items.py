"""Everything that waits for a person, as one queue."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import AwareDatetime
from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    cast,
    func,
    literal,
    null,
    select,
    true,
)
from sqlalchemy.dialects.postgresql import JSONB

from countersign_approvals.staff.tour import Tour
from countersign_approvals.tables import approvals, drafts, tickets
from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Priority
from countersign_contracts.requests import Method, Reason

Kind = Literal["refunds", "tickets", "drafts"]
NOUNS: dict[Kind, str] = {"refunds": "request", "tickets": "ticket", "drafts": "draft"}
"""Requests of every kind are listed under `refunds`, which links and figures rely on."""
SHOWN = 100


class Asked(Frozen):
    """What a request has come to so far."""

    kind: str
    reason: Reason
    summary: str
    method: Method | None
    amount_minor: int
    currency: str


class Item(Frozen):
    kind: Kind
    id: UUID
    position: int
    status: str
    priority: Priority
    since: AwareDatetime
    subject: str
    customer_email: str | None
    request: Asked | None
    person: str | None
    """Who has taken it, or closed it."""


@dataclass(frozen=True)
class Source:
    kind: Kind
    table: Table
    waiting_status: str
    since: ColumnElement[datetime]
    closed_at: ColumnElement[datetime]
    priority: ColumnElement[str]
    subject: ColumnElement[str]
    person: ColumnElement[str]

    @property
    def is_waiting(self) -> ColumnElement[bool]:
        return self.table.c.status == self.waiting_status

    def items(self, tour: Tour | None = None) -> Select[*tuple[Any, ...]]:
        row = self.table.c
        return select(
            literal(self.kind).label("kind"),
            row.id,
            row.position,
            row.status,
            self.priority.label("priority"),
            self.since.label("since"),
            func.left(self.subject, 120).label("subject"),
            row.customer_email,
            (_ASKED if self.table is approvals else cast(null(), JSONB)).label("request"),
            self.person.label("person"),
        ).where(tour.rows_of(self.table) if tour else true())


_A, _T, _D = approvals.c, tickets.c, drafts.c
# fmt: off
_ASKED = func.jsonb_build_object(
    "kind", _A.kind,
    "reason", _A.reason,
    "summary", func.coalesce(_A.approved_part["summary"].astext, _A.summary),
    "method", _A.terms["method"],
    "amount_minor", func.coalesce(_A.payout_minor, _A.approved_minor, _A.amount_minor),
    "currency", _A.currency,
    type_=JSONB,
)
SOURCES = {
    source.kind: source
    for source in (
        Source("refunds", approvals, "pending", _A.requested_at, _A.decided_at,
               literal("P2"), _A.order_id, _A.decided_by),
        Source("tickets", tickets, "open", _T.opened_at, _T.resolved_at,
               _T.priority, _T.reason, func.coalesce(_T.resolved_by, _T.taken_by)),
        Source("drafts", drafts, "pending", _D.proposed_at, _D.decided_at,
               literal("P3"), _D.question, _D.decided_by),
    )
}
# fmt: on
