"""Every policy that has been set. The latest is the current one."""

import math
import time
from functools import lru_cache

from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.policy.policy import NO_POLICY, Policy, parse_policy
from countersign_refunds.store.tables import policies
from countersign_runtime.store.database import Database

_LATEST = select(policies.c.toml).order_by(policies.c.position.desc()).limit(1)
parsed = lru_cache(maxsize=4)(parse_policy)


async def current_toml(db: AsyncConnection) -> str | None:
    toml: str | None = await db.scalar(_LATEST)
    return toml


async def current(db: AsyncConnection) -> Policy:
    toml = await current_toml(db)
    return parsed(toml) if toml else NO_POLICY


class RecentPolicy:
    """For replies that take only a time zone from it. A request always reads the current one."""

    SECONDS = 2

    def __init__(self, database: Database) -> None:
        self._database = database
        self._policy, self._read_at = NO_POLICY, -math.inf

    async def get(self) -> Policy:
        if time.monotonic() - self._read_at > self.SECONDS:
            async with self._database.reading() as db:
                self._policy, self._read_at = await current(db), time.monotonic()
        return self._policy


async def make_current(db: AsyncConnection, toml: str) -> Policy:
    policy = parsed(toml)
    await db.execute(insert(policies).values(version=policy.version, toml=toml))
    return policy
