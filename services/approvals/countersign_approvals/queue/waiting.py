"""One page of the queue, as someone has filtered it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode
from uuid import UUID

from pydantic import Field
from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Select,
    Text,
    Uuid,
    any_,
    case,
    false,
    func,
    literal,
    select,
    true,
    union_all,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.queue.queue_items import SHOWN, SOURCES, Item, Source
from countersign_approvals.staff.sessions import Session
from countersign_approvals.tables import approvals, reviewers, tickets
from countersign_contracts.base import Frozen
from countersign_contracts.refunds import Role


class View(Frozen):
    """It lives in the address, so links and the live refresh keep it."""

    owner: Literal["", "me", "nobody"] = ""
    kind: str = Field("", pattern=r"^\w{0,40}$")
    """`tickets`, `drafts`, `requests`, or one kind of request."""
    lead: bool = False
    page: int = Field(1, ge=1)

    @property
    def is_filtered(self) -> bool:
        return bool(self.owner or self.kind or self.lead)

    def query(self, **changes: object) -> str:
        given = self.model_copy(update=changes).model_dump(exclude_defaults=True)
        return f"?{urlencode(given)}" if given else ""


class Row(Item):
    owner: str | None
    needs_lead: bool


@dataclass(frozen=True)
class Queue:
    view: View
    rows: list[Row]
    total: int
    matching: int
    request_kinds: list[str]
    """Of all that waits, whatever the filter."""

    @property
    def pages(self) -> int:
        return _pages(self.matching)


async def read(db: AsyncConnection, view: View, viewer: Session) -> Queue:
    """By priority and then age. A page past the end gives the last one."""
    counts = (
        await db.execute(union_all(*(_counts(s, view, viewer) for s in SOURCES.values())))
    ).all()
    matching = sum(count.matching for count in counts)
    view = view.model_copy(update={"page": min(view.page, _pages(matching))})
    sources = [SOURCES[kind] for kind in {count.source for count in counts if count.matching}]
    return Queue(
        view,
        await _rows(db, sources, view, viewer) if sources else [],
        total=sum(count.total for count in counts),
        matching=matching,
        request_kinds=sorted(count.kind for count in counts if count.source == "refunds"),
    )


def _pages(items: int) -> int:
    return max(1, math.ceil(items / SHOWN))


def _counts(source: Source, view: View, viewer: Session) -> Select[*tuple[Any, ...]]:
    query = select(
        literal(source.kind).label("source"),
        _kind(source).label("kind"),
        func.count().label("total"),
        func.count().filter(_fits(source, view, viewer)).label("matching"),
    ).where(_waits(source, viewer))
    return query.group_by(approvals.c.kind) if source.table is approvals else query


async def _rows(
    db: AsyncConnection, sources: list[Source], view: View, viewer: Session
) -> list[Row]:
    """The page is found in the indexes alone, and only its own rows are read."""
    heads = union_all(*(_head(source, view, viewer) for source in sources)).subquery()
    in_turn = select(heads.c.id).order_by(heads.c.priority, heads.c.since, heads.c.id)
    ids = (await db.scalars(in_turn.offset((view.page - 1) * SHOWN).limit(SHOWN))).all()
    found = await db.execute(union_all(*(_with_ids(source, ids) for source in sources)))
    rows = {row["id"]: Row.model_validate(row) for row in found.mappings()}
    return [rows[id] for id in ids if id in rows]


def _head(source: Source, view: View, viewer: Session) -> Select[*tuple[Any, ...]]:
    order = source.priority.label("priority"), source.since.label("since"), source.table.c.id
    query = select(*order).where(_waits(source, viewer), _fits(source, view, viewer))
    return query.order_by(*order).limit(view.page * SHOWN)


def _with_ids(source: Source, ids: Sequence[UUID]) -> Select[*tuple[Any, ...]]:
    more = _owner(source).label("owner"), _for_lead(source).label("needs_lead")
    among = source.table.c.id == any_(literal(ids, ARRAY(Uuid)))
    return source.items().add_columns(*more).where(among)


def _waits(source: Source, viewer: Session) -> ColumnElement[bool]:
    return source.is_waiting & (viewer.tour.rows_of(source.table) if viewer.tour else true())


def _fits(source: Source, view: View, viewer: Session) -> ColumnElement[bool]:
    fits: ColumnElement[bool] = _for_lead(source) if view.lead else true()
    if view.owner:
        owner = _owner(source)
        fits &= owner == viewer.reviewer.name if view.owner == "me" else owner.is_(None)
    if view.kind and (view.kind, source.kind) != ("requests", "refunds"):
        fits &= _kind(source) == view.kind
    return fits


def _owner(source: Source) -> ColumnElement[Any]:
    """Null too if they have since been disabled or demoted, or no filter would show the item."""
    if source.table is tickets:
        return case((tickets.c.taken_by.in_(_able(Role.REVIEWER)), tickets.c.taken_by))
    if source.table is approvals:
        owner, needed = approvals.c.assigned_to, approvals.c.required_role
        return case(*(((needed == role) & owner.in_(_able(role)), owner) for role in Role))
    return literal(None, Text)


def _able(needed: Role) -> Select[Any]:
    enough = reviewers.c.role.in_([role for role in Role if role.covers(needed)])
    return select(reviewers.c.name).where(enough, ~reviewers.c.disabled)


def _kind(source: Source) -> ColumnElement[str]:
    return approvals.c.kind if source.table is approvals else literal(source.kind)


def _for_lead(source: Source) -> ColumnElement[bool]:
    return approvals.c.required_role != Role.REVIEWER if source.table is approvals else false()
