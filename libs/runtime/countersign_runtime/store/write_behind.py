"""Sends a transaction's simple writes as one statement: a round trip costs more than a row."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

from sqlalchemy import CursorResult, Executable, Table, bindparam, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

Action = Literal["insert", "insert_if_new", "update"]


class WriteBehind(AsyncConnection):
    """Queued writes go out before any other statement that is executed, so no query misses one."""

    def __init__(self, engine: AsyncEngine) -> None:
        super().__init__(engine)
        self._queued: dict[Table, tuple[Action, dict[str, Any]]] = {}

    async def later(self, action: Action, table: Table, row: Mapping[str, Any]) -> None:
        """`row` has an `id`, by which an update finds it."""
        if table in self._queued:
            _, queued = self._queued[table]
            if action == "update" and queued["id"] == row["id"]:
                return queued.update(row)
            # The parts of one statement run in no set order, and cannot see each other's rows.
            await self.flush()
        self._queued[table] = action, dict(row)
        return None

    async def flush(self) -> None:
        if queued := self._queued:
            self._queued = {}
            shape = tuple((action, table, tuple(row)) for table, (action, row) in queued.items())
            values = {
                f"{table.name}__{column}": value
                for table, (_, row) in queued.items()
                for column, value in row.items()
            }
            await super().execute(_together(shape), values)

    async def execute(self, *args: Any, **kwargs: Any) -> CursorResult[Any]:
        await self.flush()
        return await super().execute(*args, **kwargs)


@lru_cache(maxsize=256)
def _together(shape: tuple[tuple[Action, Table, tuple[str, ...]], ...]) -> Executable:
    parts = []
    for action, table, columns in shape:
        row = {
            name: bindparam(f"{table.name}__{name}", type_=table.c[name].type) for name in columns
        }
        if action == "update":
            parts.append(update(table).where(table.c.id == row.pop("id")).values(row).cte())
        else:
            adding = insert(table).values(row)
            parts.append((adding if action == "insert" else adding.on_conflict_do_nothing()).cte())
    return select(1).add_cte(*parts)
