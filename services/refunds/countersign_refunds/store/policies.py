"""Every policy that has been set. The latest is the current one."""

import math
import time
from collections.abc import Sequence
from functools import lru_cache

from pydantic import AwareDatetime, Field
from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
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


class Revision(Frozen):
    """One text of the policy. Two that differ only in comments or layout share a version."""

    revision: int = Field(validation_alias="position")
    version: str
    toml: str
    set_at: AwareDatetime
    set_by: str | None
    note: str
    changes: list[str] | None
    """None, as `set_by` is, for one that was set before these were kept."""

    @property
    def policy(self) -> Policy:
        return parsed(self.toml)


async def revisions(db: AsyncConnection, limit: int, before: int | None = None) -> list[Revision]:
    """Newest first."""
    query = select(policies).order_by(policies.c.position.desc()).limit(limit)
    if before is not None:
        query = query.where(policies.c.position < before)
    return [Revision.model_validate(row) for row in (await db.execute(query)).mappings()]


async def latest(db: AsyncConnection) -> Revision | None:
    return next(iter(await revisions(db, limit=1)), None)


async def make_current(
    db: AsyncConnection, toml: str, by: str, note: str, changes: Sequence[str]
) -> Revision:
    row = {"version": parsed(toml).version, "toml": toml, "set_by": by, "note": note}
    stored = await db.execute(insert(policies).values(changes=changes, **row).returning(policies))
    return Revision.model_validate(stored.mappings().one())
