"""Connection pools, and the line between "Postgres is down" and a real fault."""

import select
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from psycopg import OperationalError
from sqlalchemy import URL, event, exc, make_url
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from countersign_runtime.failures import NotYet
from countersign_runtime.store.query_spans import TracedCursor

WAIT_SECONDS = 10
_OPTIONS = {
    "connect_timeout": 5,
    # So that an idle connection learns of a server that has vanished without a word.
    "keepalives_idle": 5,
    "cursor_factory": TracedCursor,
    # A frozen replica must not hold its row locks against the others. Compiling the dashboard's
    # long statements would take many times as long as running them.
    "options": "-c idle_in_transaction_session_timeout=20s -c timezone=UTC -c jit=off",
}


def psycopg_url(url: str) -> URL:
    return make_url(url).set(drivername="postgresql+psycopg")


class Connections:
    def __init__(self, url: str) -> None:
        # Reads have their own pool, without the two round trips of BEGIN and ROLLBACK.
        self._reads = _engine(url, "AUTOCOMMIT")
        self._writes = _engine(url, "READ COMMITTED")

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        with _outages_as_not_yet():
            async with self._reads.connect() as connection:
                yield connection

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        with _outages_as_not_yet():
            async with self._writes.connect() as connection:
                yield connection
                await connection.commit()

    async def close(self) -> None:
        await self._reads.dispose()
        await self._writes.dispose()


def _engine(url: str, isolation: str) -> AsyncEngine:
    engine = create_async_engine(
        psycopg_url(url),
        isolation_level=isolation,
        pool_size=8,
        max_overflow=0,
        pool_timeout=WAIT_SECONDS,
        hide_parameters=True,
        skip_autocommit_rollback=True,
        connect_args=_OPTIONS,
    )
    event.listen(engine.sync_engine, "checkout", _replace_if_dropped)
    return engine


def _replace_if_dropped(connection: Any, *_: object) -> None:
    """Postgres writes to an idle connection only to end it, so this needs no ping's round trip."""
    socket = select.poll()
    socket.register(connection.driver_connection.fileno(), select.POLLIN)
    if socket.poll(0):
        raise exc.DisconnectionError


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
