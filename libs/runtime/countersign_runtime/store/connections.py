"""Connection pools, and the line between "Postgres is down" and a real fault."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from psycopg import OperationalError
from sqlalchemy import URL, exc, make_url
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from countersign_runtime.failures import NotYet
from countersign_runtime.store.direct import WAIT_SECONDS, Direct
from countersign_runtime.store.group_commit import GroupCommit
from countersign_runtime.store.query_spans import TracedCursor
from countersign_runtime.store.write_behind import WriteBehind

_OPTIONS = {
    "connect_timeout": 5,
    "cursor_factory": TracedCursor,
    # A frozen replica must not hold its row locks against the others.
    "options": "-c idle_in_transaction_session_timeout=20s -c timezone=UTC",
}


def psycopg_url(url: str) -> URL:
    return make_url(url).set(drivername="postgresql+psycopg")


class Connections:
    def __init__(self, url: str) -> None:
        # Reads have their own pool, without the two round trips of BEGIN and ROLLBACK.
        self._reads = _engine(url, "AUTOCOMMIT")
        self._writes = _engine(url, "READ COMMITTED")
        plain_url = make_url(url).set(drivername="postgresql")
        self.direct = Direct(plain_url.render_as_string(hide_password=False), _OPTIONS)
        self._group_commit = GroupCommit(self.direct)

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        with _outages_as_not_yet():
            async with self._reads.connect() as connection:
                yield connection

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[WriteBehind]:
        with _outages_as_not_yet():
            connection = WriteBehind(self._writes, self._group_commit)
            try:
                yield connection
                await connection.finish()
            finally:
                await connection.release()

    async def close(self) -> None:
        await self._reads.dispose()
        await self._writes.dispose()
        await self._group_commit.close()
        await self.direct.close()


def _engine(url: str, isolation: str) -> AsyncEngine:
    return create_async_engine(
        psycopg_url(url),
        isolation_level=isolation,
        pool_size=8,
        max_overflow=0,
        pool_timeout=WAIT_SECONDS,
        # Or the first caller to get each connection after Postgres restarts would fail.
        pool_pre_ping=True,
        hide_parameters=True,
        skip_autocommit_rollback=True,
        connect_args=_OPTIONS,
    )


@contextmanager
def _outages_as_not_yet() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError as error:
        raise NotYet("every Postgres connection is busy") from error
    except OperationalError as error:
        raise NotYet(f"Postgres is unavailable: {error}") from error
    except exc.DBAPIError as error:
        if isinstance(error, exc.OperationalError) or error.connection_invalidated:
            raise NotYet(f"Postgres is unavailable: {error.orig}") from error
        raise
