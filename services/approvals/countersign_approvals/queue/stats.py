"""The figures behind the dashboard and `countersign stats`."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from sqlalchemy import Double, cast, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.queue.queue_items import SOURCES, Source
from countersign_approvals.tables import approvals
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutStatus
from countersign_runtime.http.internal import Peer


async def gather(store: Store, gateway: Peer, days: int) -> dict[str, Any]:
    """Over the last `days` UTC days, today included."""
    since = datetime.combine(now().date() - timedelta(days=days - 1), time.min, UTC)
    conversations: dict[str, Any] = await gateway.ask("/stats", {"days": days})
    paid = (approvals.c.payout_status == PayoutStatus.SUCCEEDED) & (approvals.c.decided_at >= since)
    by_currency = (
        select(approvals.c.currency, func.sum(approvals.c.payout_minor))
        .where(paid, approvals.c.payout_minor > 0)
        .group_by(approvals.c.currency)
    )
    async with store.reading() as db:
        refunded = {currency: int(total) for currency, total in await db.execute(by_currency)}
        waiting = {kind: await _waiting(db, source, since) for kind, source in SOURCES.items()}
    return {"days": days, **conversations, "refunded_minor": refunded, "waiting": waiting}


async def _waiting(db: AsyncConnection, source: Source, since: datetime) -> dict[str, Any]:
    waited = cast(func.extract("epoch", source.closed_at - source.since), Double)
    closed = select(
        func.count().label("closed"),
        func.percentile_cont(0.5).within_group(waited).label("median_seconds"),
    ).where(source.closed_at >= since)
    still = select(
        func.count().label("now"),
        cast(func.extract("epoch", func.now() - func.min(source.since)), Double).label(
            "oldest_seconds"
        ),
    ).where(source.is_waiting)
    return {
        **(await db.execute(still)).one()._asdict(),
        **(await db.execute(closed)).one()._asdict(),
    }
