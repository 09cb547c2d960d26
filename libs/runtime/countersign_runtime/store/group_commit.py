"""Under load, transactions that write the same columns share one statement and one commit.

Their events then travel together too, and each service is woken once for all of them.
"""

import asyncio
import time
from contextlib import suppress

import structlog
from opentelemetry.trace import get_current_span
from psycopg import DatabaseError

from countersign_runtime.failures import NotYet
from countersign_runtime.store.direct import Direct
from countersign_runtime.store.writes import Shape, Writes, together

log = structlog.get_logger(__name__)

CROWD, BUSY_SECONDS = 6, 0.25
"""With this many commits in hand, the next ones wait for company. Fewer would lose by waiting."""
MOST_MEMBERS, QUIET_SECONDS = 8, 0.003
"""A group leaves when it is full, or when none has joined for this long."""


class _Group:
    def __init__(self, direct: Direct) -> None:
        self._direct, self._joined = direct, asyncio.Event()
        self._members: list[Writes] = []
        self.is_open = True
        self.sending = asyncio.create_task(self._send())

    async def join(self, writes: Writes) -> bool:
        """False if none of them was written, for a reason that they will find out alone."""
        self._members.append(writes)
        member = len(self._members)
        self.is_open = member < MOST_MEMBERS
        self._joined.set()
        return member in await asyncio.shield(self.sending)

    async def _send(self) -> set[int]:
        with suppress(TimeoutError):
            while self.is_open:
                self._joined.clear()
                async with asyncio.timeout(QUIET_SECONDS):
                    await self._joined.wait()
        self.is_open = False
        if len(self._members) == 1:
            return set()
        try:
            return {row["member"] for row in await self._direct.rows(*together(self._members))}
        except DatabaseError as error:
            # Unless the server itself refused, they may have been written, and all must hear.
            if error.sqlstate is None:
                raise NotYet(f"Postgres's answer was lost: {error}") from error
            log.warning("a shared commit was refused, so each goes alone", sqlstate=error.sqlstate)
            return set()


class GroupCommit:
    def __init__(self, direct: Direct) -> None:
        self._direct = direct
        self._in_hand, self._busy_until = 0, 0.0
        self._latest: dict[Shape, _Group] = {}
        self._sending: set[asyncio.Task[set[int]]] = set()

    async def commit(self, writes: Writes) -> bool:
        """False if their condition failed."""
        self._in_hand += 1
        try:
            if self._should_wait(writes) and await self._group_for(writes.shape).join(writes):
                return True
            return bool(await self._direct.rows(writes.sql, writes.values))
        finally:
            self._in_hand -= 1

    async def close(self) -> None:
        """Ends the groups whose members have all been cancelled."""
        for sending in self._sending:
            sending.cancel()
        await asyncio.gather(*self._sending, return_exceptions=True)

    def _should_wait(self, writes: Writes) -> bool:
        if self._in_hand >= CROWD:
            self._busy_until = time.monotonic() + BUSY_SECONDS
        return (
            time.monotonic() < self._busy_until
            and writes.can_join_others
            # A recorded trace shows a statement of its own.
            and not get_current_span().is_recording()
        )

    def _group_for(self, shape: Shape) -> _Group:
        group = self._latest.get(shape)
        if group is None or not group.is_open:
            group = self._latest[shape] = _Group(self._direct)
            self._sending.add(group.sending)
            group.sending.add_done_callback(self._sending.discard)
        return group
