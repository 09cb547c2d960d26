"""Runs a statement on psycopg alone, for the few that every turn needs.

SQLAlchemy's asyncio bridge and pool cost more than such a statement itself. psycopg's own pool is
no help: in an outage it makes callers wait, and it is slow to notice the end of one.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

from psycopg import AsyncConnection, AsyncCursor, OperationalError
from psycopg.pq import TransactionStatus
from psycopg.rows import DictRow, dict_row
from sqlalchemy import URL, ClauseElement

from countersign_runtime.failures import NotYet

CONNECTIONS = 4
WAIT_SECONDS = 10
# Its statements find rows by key. Planning them for each set of values gains nothing, and a plan
# that is kept must not read a whole table, however small that was when the plan was made. One that
# has no choice then looks costly enough to compile, so that is off too.
_BY_KEY = (
    "-c plan_cache_mode=force_generic_plan -c jit=off"
    " -c enable_seqscan=off -c enable_hashjoin=off -c enable_mergejoin=off"
)


def as_sql(statement: ClauseElement) -> str:
    """Compile it once. Every value in it must be a `bindparam`, or written out as text."""
    return str(statement.compile(dialect=URL.create("postgresql+psycopg").get_dialect()()))


async def rows_of(
    cursor: AsyncCursor[DictRow], sql: str, values: Mapping[str, Any]
) -> list[DictRow]:
    await cursor.execute(sql, values, prepare=True)
    return [] if cursor.rownumber is None else await cursor.fetchall()


class Direct:
    def __init__(self, url: str, options: Mapping[str, Any]) -> None:
        self._url = url
        self._options = {**options, "options": f"{options['options']} {_BY_KEY}"}
        # A cursor for each connection, kept because it remembers how to convert each type.
        self._idle: list[AsyncCursor[DictRow]] = []
        self._free = asyncio.Semaphore(CONNECTIONS)

    async def rows(self, sql: str, values: Mapping[str, Any]) -> list[DictRow]:
        """The statement is a transaction by itself."""
        await self._wait_for_a_connection()
        try:
            return await self._run(sql, values)
        except OperationalError as error:
            await self.close()  # what broke this connection has most likely broken the others
            raise NotYet(f"Postgres is unavailable: {error}") from error
        finally:
            self._free.release()

    async def drop_broken(self) -> None:
        """Otherwise the first caller after a restart of Postgres would find out, however late."""
        if self._idle:
            await self.rows("SELECT 1", {})

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        for cursor in idle:
            await cursor.connection.close()

    async def _run(self, sql: str, values: Mapping[str, Any]) -> list[DictRow]:
        cursor = self._idle.pop() if self._idle else (await self._connect()).cursor()
        try:
            return await rows_of(cursor, sql, values)
        finally:
            if cursor.connection.pgconn.transaction_status == TransactionStatus.IDLE:
                self._idle.append(cursor)
            else:
                await cursor.connection.close()

    async def _wait_for_a_connection(self) -> None:
        if not self._free.locked():
            await self._free.acquire()
            return
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self._free.acquire()
        except TimeoutError:
            raise NotYet("every Postgres connection is busy") from None

    async def _connect(self) -> AsyncConnection[DictRow]:
        return await AsyncConnection.connect(
            self._url, autocommit=True, row_factory=dict_row, **self._options
        )
