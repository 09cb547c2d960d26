"""Sends a transaction's simple writes as one statement: a round trip costs more than a row."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from psycopg import AsyncCursor
from psycopg.rows import DictRow, dict_row
from sqlalchemy import CursorResult, Table
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, AsyncResult

from countersign_runtime.store.direct import rows_of
from countersign_runtime.store.group_commit import GroupCommit
from countersign_runtime.store.writes import Action, Write, Writes


class Outdated(Exception):
    """A row was not as `later` expected it, so nothing was written."""


class WriteBehind(AsyncConnection):
    """Queued writes go out before any other statement that is executed, so no query misses one.

    It connects at the first such statement. With none, the writes are a transaction by themselves.
    """

    def __init__(self, engine: AsyncEngine, group_commit: GroupCommit) -> None:
        super().__init__(engine)
        self._group_commit = group_commit
        self._queued: dict[Table, Write] = {}

    async def later(
        self, action: Action, table: Table, row: Mapping[str, Any], **only_if: Any
    ) -> None:
        """An update finds its row by primary key, and is `Outdated` unless it has `only_if`.

        The updates that follow such a one must be to rows that its lock guards.
        """
        queued = self._queued.get(table)
        if queued and not only_if:
            last = queued.rows[-1]
            if action == "update" and all(
                last.get(k.name) == row[k.name] for k in table.primary_key
            ):
                return last.update(row)
            if action == queued.action != "update" and last.keys() == row.keys():
                return queued.rows.append(dict(row))
        # The parts of one statement run in no set order, and cannot see each other's rows.
        if queued or (only_if and self._queued):
            await self._flush()
        self._queued[table] = Write(action, [dict(row)], only_if)
        return None

    async def rows(self, sql: str, values: Mapping[str, Any]) -> list[DictRow]:
        """Like `Direct.rows`, and for the same reason, but within this transaction."""
        await self._flush()
        return await rows_of(self._cursor(), sql, values)

    async def execute(self, *args: Any, **kwargs: Any) -> CursorResult[Any]:
        await self._flush()
        return await super().execute(*args, **kwargs)

    @asynccontextmanager
    async def stream(self, *args: Any, **kwargs: Any) -> AsyncIterator[AsyncResult[Any]]:  # type: ignore[override]
        await self._flush()
        async with super().stream(*args, **kwargs) as result:
            yield result

    async def finish(self) -> None:
        if self.sync_connection:
            await self._flush()
            await self.commit()
        elif self._queued and not await self._group_commit.commit(self._take_queued()):
            raise Outdated

    async def release(self) -> None:
        if self.sync_connection:
            await self.__aexit__(None, None, None)

    async def _flush(self) -> None:
        if not self.sync_connection:
            await self.start()
        if self._queued:
            writes = self._take_queued()
            if not await rows_of(self._cursor(), writes.sql, writes.values):
                raise Outdated

    def _cursor(self) -> AsyncCursor[DictRow]:
        connection = self._proxied
        if not connection.in_transaction():
            connection.begin()  # or SQLAlchemy would think that there is nothing to commit
        # Kept with the pooled connection, because it remembers how to convert each type.
        if "cursor" not in connection.info:
            driver: Any = connection.connection.driver_connection
            connection.info["cursor"] = driver.cursor(row_factory=dict_row)
        cursor: AsyncCursor[DictRow] = connection.info["cursor"]
        return cursor

    def _take_queued(self) -> Writes:
        queued, self._queued = self._queued, {}
        return Writes(queued)
