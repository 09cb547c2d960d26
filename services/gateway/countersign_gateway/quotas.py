"""Limits that all replicas count together, each over a period that begins with its first use."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import case, delete, func
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_gateway.tables import quota_counts

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Quota:
    """A subject's row stays locked until the commit."""

    name: str
    most: int
    period: timedelta

    async def use(self, db: AsyncConnection, subject: str) -> timedelta | None:
        """Counts one more. If that is too many, returns how long to wait."""
        used, left = await self._add(db, subject, 1)
        return left if used > self.most else None

    async def take_up_to(self, db: AsyncConnection, subject: str, wanted: int) -> int:
        used, _ = await self._add(db, subject, wanted)
        if excess := min(wanted, max(0, used - self.most)):
            await self.give_back(db, subject, excess)
        return wanted - excess

    async def give_back(self, db: AsyncConnection, subject: str, amount: int = 1) -> None:
        await self._add(db, subject, -amount)

    async def _add(self, db: AsyncConnection, subject: str, amount: int) -> tuple[int, timedelta]:
        row, new_end = quota_counts.c, func.now() + self.period
        has_ended = row.ends_at <= func.now()
        adding = insert(quota_counts).values(
            quota=self.name, subject=subject, used=max(0, amount), ends_at=new_end
        )
        change = {
            "used": func.greatest(0, case((has_ended, 0), else_=row.used) + amount),
            "ends_at": case((has_ended, new_end), else_=row.ends_at),
        }
        counted = await db.execute(
            adding.on_conflict_do_update(
                index_elements=["quota", "subject"], set_=change
            ).returning(row.used, row.ends_at - func.now())
        )
        used, left = counted.one()
        return used, left


async def forget_ended(db: AsyncConnection) -> None:
    await db.execute(delete(quota_counts).where(quota_counts.c.ends_at < func.now()))
