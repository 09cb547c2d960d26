"""The articles as an admin looks through them, deleted ones included."""

import hashlib
from typing import Literal

from pydantic import AwareDatetime, computed_field
from sqlalchemy import func, literal, or_, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_retriever.articles.article import POLICY_ARTICLE
from countersign_retriever.tables import articles, deleted_articles

Shown = Literal["all", "edited", "deleted"]

_EVERY = union_all(
    select(articles, literal(False).label("deleted")),
    select(deleted_articles, literal(True).label("deleted")),
).subquery()
_WHICH = {
    "all": ~_EVERY.c.deleted,
    "edited": ~_EVERY.c.deleted & _EVERY.c.edited_by.is_not(None),
    "deleted": _EVERY.c.deleted,
}


class Listed(Frozen):
    id: str
    title: str
    url: str | None
    digest: str
    imported: bool
    deleted: bool
    edited_by: str | None
    """Who last wrote, edited or deleted it. None if it is as an import left it."""
    edited_at: AwareDatetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def generated(self) -> bool:
        return self.id == POLICY_ARTICLE

    @computed_field  # type: ignore[prop-decorator]
    @property
    def version(self) -> str:
        """Differs after any change, whoever makes it."""
        return hashlib.sha256(f"{self.digest} {self.deleted} {self.url}".encode()).hexdigest()[:16]


class Stored(Listed):
    body: str


class Listing(Frozen):
    items: list[Listed]
    total: int


async def find(db: AsyncConnection, id: str) -> Stored | None:
    row = (await db.execute(select(_EVERY).filter_by(id=id))).mappings().first()
    return Stored.model_validate(row) if row else None


async def listing(
    db: AsyncConnection, shown: Shown, words: str, offset: int, limit: int
) -> Listing:
    """Those that have all the words: first those with them in the title, and then by title."""
    columns = _EVERY.c
    searched = (columns.title, columns.id, columns.body)
    has_them = (
        or_(*(column.icontains(word, autoescape=True) for column in searched))
        for word in words.split()
    )
    in_title = (columns.title.icontains(word, autoescape=True).desc() for word in words.split())
    query = (
        select(*(columns[name] for name in Listed.model_fields), func.count().over().label("total"))
        .where(_WHICH[shown], *has_them)
        .order_by(*in_title, func.lower(columns.title), columns.id)
    )
    rows = (await db.execute(query.offset(offset).limit(limit))).mappings().all()
    items = [Listed.model_validate(row) for row in rows]
    return Listing(items=items, total=rows[0]["total"] if rows else 0)
