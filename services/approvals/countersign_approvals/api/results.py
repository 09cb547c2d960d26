"""Turns refusals into errors, and tables into pages."""

from typing import Annotated, Generic, TypeVar
from uuid import UUID

from fastapi import HTTPException, Query
from pydantic import BaseModel
from sqlalchemy import FromClause, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal

T = TypeVar("T")
Item = TypeVar("Item", bound=BaseModel)

_STATUS = {
    Cause.NOT_FOUND: 404,
    Cause.ROLE_TOO_LOW: 403,
    Cause.ALREADY_SETTLED: 409,
    Cause.NOT_ALLOWED: 422,
}


def accepted(result: T | Refusal) -> T:
    if isinstance(result, Refusal):
        raise HTTPException(_STATUS[result.cause], result.detail)
    return result


def known_id(text: str) -> UUID:
    """Ids are opaque to clients, so one of the wrong shape is just one that does not exist."""
    try:
        return UUID(text)
    except ValueError:
        return UUID(int=0)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None


class Paging:
    def __init__(
        self,
        cursor: Annotated[str, Query(pattern=r"^[0-9]{0,18}$")] = "",
        limit: Annotated[int, Query(ge=1, le=500)] = 100,
    ) -> None:
        self._after, self._limit = int(cursor or 0), limit

    async def page(
        self, db: AsyncConnection, table: FromClause, kind: type[Item], **filters: object
    ) -> Page[Item]:
        """Oldest first. A filter of None is left out."""
        query = (
            select(table)
            .filter_by(**{name: value for name, value in filters.items() if value is not None})
            .where(table.c.position > self._after)
            .order_by(table.c.position)
            .limit(self._limit + 1)
        )
        rows = (await db.execute(query)).mappings().all()
        shown = rows[: self._limit]
        return Page(
            items=[kind.model_validate(row) for row in shown],
            next=str(shown[-1]["position"]) if len(rows) > self._limit else None,
        )
