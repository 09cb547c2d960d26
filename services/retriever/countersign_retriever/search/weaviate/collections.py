"""Which Weaviate collections are this shop's, which one serves, and who may build the next.

Only names recorded here are ever read or dropped, so shops can share a Weaviate.
"""

from dataclasses import dataclass
from datetime import timedelta
from uuid import uuid4

from sqlalchemy import ColumnElement, Update, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from countersign_retriever.tables import weaviate_collections as collections
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database

LEASE = timedelta(seconds=45)
"""A builder that is silent for this long is taken for dead."""
GRACE = timedelta(seconds=60)
"""For the searches, or the last write, that a retired collection may still be serving."""
UNUSED = timedelta(days=1)
"""A collection that no replica has checked for this long is of a recipe that none runs."""

BUILDING, READY, RETIRED = "building", "ready", "retired"


@dataclass(frozen=True)
class Collection:
    name: str
    revision: int
    size: int


class Collections:
    def __init__(self, database: Database, recipe: str) -> None:
        self._database, self._recipe = database, recipe
        self._serves = (collections.c.recipe == recipe) & (collections.c.state == READY)

    async def serving(self) -> Collection | None:
        query = select(collections.c.name, collections.c.revision, collections.c.size).where(
            self._serves
        )
        async with self._database.reading() as db:
            row = (await db.execute(query)).one_or_none()
        return Collection(*row) if row else None

    async def claim(self, revision: int) -> str | None:
        """The name to build under, unless another replica is building it or has done so."""
        name = f"Countersign_{uuid4().hex}"
        new = insert(collections).values(name=name, recipe=self._recipe, revision=revision)
        done = select(collections.c.name).where(self._serves, collections.c.revision == revision)
        async with self._database.transaction() as work:
            await work.db.execute(_retire(_silent(BUILDING, LEASE)))
            if not await work.db.scalar(new.on_conflict_do_nothing().returning(collections.c.name)):
                return None
            # Asked second, because the insert waits for a builder that is just finishing.
            if await work.db.scalar(done):
                await work.db.execute(delete(collections).filter_by(name=name))
                return None
        return name

    async def renew(self, name: str) -> None:
        async with self._database.transaction() as work:
            _require_lease((await work.db.execute(_touch_building(name))).rowcount)

    async def promote(self, name: str, size: int) -> None:
        """The swap: every replica's next search reads this collection."""
        async with self._database.transaction() as work:
            await work.db.execute(_retire(self._serves))
            promoted = await work.db.execute(_touch_building(name).values(state=READY, size=size))
            _require_lease(promoted.rowcount)

    async def retire(self, name: str) -> None:
        async with self._database.transaction() as work:
            await work.db.execute(_retire(collections.c.name == name))

    async def expired(self) -> list[str]:
        """The collections to drop. Asking also shows that this recipe is still in use."""
        async with self._database.transaction() as work:
            await work.db.execute(
                update(collections).where(self._serves).values(touched_at=func.now())
            )
        async with self._database.transaction() as work:
            await work.db.execute(_retire(_silent(READY, UNUSED) | _silent(BUILDING, LEASE)))
            return list(
                await work.db.scalars(select(collections.c.name).where(_silent(RETIRED, GRACE)))
            )

    async def forget(self, name: str) -> None:
        async with self._database.transaction() as work:
            await work.db.execute(delete(collections).filter_by(name=name))


def _silent(state: str, period: timedelta) -> ColumnElement[bool]:
    return (collections.c.state == state) & (collections.c.touched_at < func.now() - period)


def _retire(which: ColumnElement[bool]) -> Update:
    return update(collections).where(which).values(state=RETIRED, touched_at=func.now())


def _touch_building(name: str) -> Update:
    return update(collections).filter_by(name=name, state=BUILDING).values(touched_at=func.now())


def _require_lease(rows: int) -> None:
    if not rows:
        raise NotYet("building the index stalled, so another replica has taken it over")
