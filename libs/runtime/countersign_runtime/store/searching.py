"""Finds rows by a part of a column that `index_for_search` has indexed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import ColumnElement, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.search import Search
from countersign_runtime.store.database import Database


@asynccontextmanager
async def searching(database: Database) -> AsyncIterator[AsyncConnection]:
    async with database.transaction() as work:
        # The best plan for a common word reads the whole table for a rare one, so none is reused.
        await work.db.execute(text("SET LOCAL plan_cache_mode = force_custom_plan"))
        yield work.db


async def addresses_like(
    db: AsyncConnection, column: ColumnElement[str], search: Search, *also: ColumnElement[bool]
) -> list[str]:
    """The whole address, or else those with every word, so that a name finds `first.last@`."""
    readings = [[column == search.folded]]
    if search.finds_parts:
        readings.append([column.contains(word, autoescape=True) for word in search.folded.split()])
    for reading in readings:
        query = select(column).where(*reading, *also).distinct().order_by(column)
        if found := list(await db.scalars(query.limit(search.limit))):
            return found
    return []
