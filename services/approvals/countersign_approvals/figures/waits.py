"""How long requests took to decide, and what waits in the queue now."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.queue.queue_items import Source
from countersign_approvals.tables import approvals
from countersign_contracts.figures import Period
from countersign_runtime.store.counting import day_of, page_of, seconds_of, times, times_in, within

_A = approvals.c
_SECONDS = seconds_of(_A.decided_at - _A.requested_at)


def _decided_in(period: Period) -> ColumnElement[bool]:
    """Not staff's own, which they may decide in the same breath."""
    return within(period, _A.decided_at) & _A.decided_by.is_not(None) & _A.requested_by.is_(None)


async def to_decide(db: AsyncConnection, period: Period) -> dict[int | None, dict[str, Any]]:
    """For each day by its number, and under None for them all."""
    decided = select(day_of(period, _A.decided_at).label("day"), _SECONDS.label("seconds"))
    row = decided.where(_decided_in(period)).subquery().c
    query = select(row.day, *times(row.seconds, "decision")).group_by(func.rollup(row.day))
    groups = {group["day"]: group for group in (await db.execute(query)).mappings()}
    days = (None, *range(len(period.midnights) - 1))
    return {day: times_in(groups.get(day, {}), "decision") for day in days}


async def decisions(db: AsyncConnection, period: Period, page: int) -> dict[str, Any]:
    """Slowest first."""
    shown = _A["id", "order_id", "customer_email", "kind", "status", "decided_by", "decided_at"]
    query = select(*shown, _SECONDS.label("seconds")).where(_decided_in(period))
    return await page_of(db, query.order_by(_SECONDS.desc(), _A.id), page)


async def in_the_queue(db: AsyncConnection, source: Source, since: datetime) -> dict[str, Any]:
    waited = seconds_of(source.closed_at - source.since)
    closed = select(
        func.count().label("closed"),
        func.percentile_disc(0.5).within_group(waited).label("median_seconds"),
    ).where(source.closed_at >= since)
    oldest = seconds_of(func.now() - func.min(source.since))
    still = select(func.count().label("now"), oldest.label("oldest_seconds"))
    return {
        **(await db.execute(still.where(source.is_waiting))).one()._asdict(),
        **(await db.execute(closed)).one()._asdict(),
    }
