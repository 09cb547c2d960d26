"""Sends a transaction's simple writes as one statement: a round trip costs more than a row."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from psycopg import AsyncCursor
from psycopg.rows import DictRow, dict_row
from pydantic_core import to_json
from sqlalchemy import CursorResult, Table
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, AsyncResult

from countersign_runtime.store.direct import Direct, rows_of

Action = Literal["insert", "insert_if_new", "update"]


class Outdated(Exception):
    """A row was not as `later` expected it, so nothing was written."""


class _Write(NamedTuple):
    action: Action
    rows: list[dict[str, Any]]
    only_if: Mapping[str, Any]


class WriteBehind(AsyncConnection):
    """Queued writes go out before any other statement that is executed, so no query misses one.

    It connects at the first such statement. With none, the writes are a transaction by themselves.
    """

    def __init__(self, engine: AsyncEngine, direct: Direct) -> None:
        super().__init__(engine)
        self._direct = direct
        self._queued: dict[Table, _Write] = {}

    async def later(
        self, action: Action, table: Table, row: Mapping[str, Any], **only_if: Any
    ) -> None:
        """An update finds its row by primary key, and is `Outdated` unless it has `only_if`."""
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
        self._queued[table] = _Write(action, [dict(row)], only_if)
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
        elif self._queued and not await self._direct.rows(*self._take_queued()):
            raise Outdated

    async def release(self) -> None:
        if self.sync_connection:
            await self.__aexit__(None, None, None)

    async def _flush(self) -> None:
        if not self.sync_connection:
            await self.start()
        if self._queued and not await rows_of(self._cursor(), *self._take_queued()):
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

    def _take_queued(self) -> tuple[str, dict[str, str]]:
        """Rows travel as JSON, because adapting their values one by one takes far longer."""
        queued, self._queued = self._queued, {}
        shape, values = [], {}
        for table, (action, rows, only_if) in queued.items():
            shape.append((table, action, tuple(rows[0]), tuple(only_if)))
            values[table.name] = to_json(rows[0] if action == "update" else rows).decode()
            if only_if:
                values["expected"] = to_json(only_if).decode()
        return _together(tuple(shape)), values


@lru_cache(maxsize=256)
def _together(shape: tuple[tuple[Table, Action, tuple[str, ...], tuple[str, ...]], ...]) -> str:
    """It gives a row unless its first write had a condition that failed."""
    parts, allowed = [], "true"
    for table, action, columns, checked in shape:
        name = table.name
        if action == "update":
            key = [column.name for column in table.primary_key]
            changes = ", ".join(f'"{c}" = new."{c}"' for c in columns if c not in key)
            expected = f"(json_populate_record(NULL::{name}, %(expected)s))"
            conditions = [allowed, *(f'{name}."{c}" = new."{c}"' for c in key)]
            conditions += (f'{name}."{c}" = {expected}."{c}"' for c in checked)
            sql = (
                f"UPDATE {name} SET {changes}"
                f" FROM json_populate_record(NULL::{name}, %({name})s) new"
                f" WHERE {' AND '.join(conditions)} RETURNING 1"
            )
        else:
            listed = ", ".join(f'"{c}"' for c in columns)
            sql = (
                f"INSERT INTO {name} ({listed}) SELECT {listed}"
                f" FROM json_populate_recordset(NULL::{name}, %({name})s) WHERE {allowed}"
                f"{' ON CONFLICT DO NOTHING' if action == 'insert_if_new' else ''}"
            )
        parts.append(f"write_{name} AS ({sql})")
        if checked:
            allowed = f"EXISTS (SELECT FROM write_{name})"
    return f"WITH {', '.join(parts)} SELECT 1 WHERE {allowed}"
