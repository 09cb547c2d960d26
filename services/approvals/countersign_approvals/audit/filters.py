"""Which entries to list. The page, the API and the CSV all ask this."""

from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator
from sqlalchemy import ColumnElement, Subquery, Text, func, literal_column, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.tables import audit_log
from countersign_contracts import base

_ENTRY = audit_log.c
# Written out, since a prepared query whose key is a parameter cannot use the index.
_ORDER = _ENTRY.details.op("->>", return_type=Text)(literal_column("'order_id'"))
_Name = Annotated[base.Text, Field(max_length=600)]
_Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(9000, 1, 1))]


class AuditFilter(base.Frozen):
    actor: _Name | None = None
    """A person's name, in any case."""
    subject: _Name | None = None
    """An item's id, an order's id, or a name."""
    action: _Name | None = None
    """`payout.held`, or `payout` for all of those."""
    since: _Day | None = None
    """The first day."""
    until: _Day | None = None
    """The last day."""
    time_zone: ZoneInfo | None = None
    """Of those days. UTC without it."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value.strip() for name, value in given.items() if value and value.strip()}

    def entries(self) -> Subquery:
        return select(audit_log).where(*self._conditions()).subquery()

    def _conditions(self) -> Iterator[ColumnElement[bool]]:
        zone = self.time_zone or ZoneInfo("UTC")
        if self.actor:
            yield func.lower(_ENTRY.actor) == func.lower(self.actor)
        if self.subject:
            named = _ENTRY.subject.in_([self.subject, self.subject.lower()])
            yield named | (func.lower(_ORDER) == func.lower(self.subject))
        if self.action and "." in self.action:
            yield _ENTRY.action == self.action
        elif self.action:
            yield _ENTRY.action.startswith(f"{self.action}.", autoescape=True)
        if self.since:
            yield _ENTRY.at >= datetime.combine(self.since, time.min, zone)
        if self.until:
            yield _ENTRY.at <= datetime.combine(self.until, time.max, zone)


async def actors(db: AsyncConnection) -> list[str]:
    return await _distinct(db, func.lower(_ENTRY.actor))


async def actions(db: AsyncConnection) -> list[str]:
    return await _distinct(db, _ENTRY.action)


async def _distinct(db: AsyncConnection, indexed: ColumnElement[str]) -> list[str]:
    """Hops through the index from one value to the next, where DISTINCT would read all of it."""
    found = select(func.min(indexed).label("value")).cte(recursive=True)
    following = select(func.min(indexed)).where(indexed > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return list(await db.scalars(select(found.c.value).where(found.c.value.is_not(None))))
