"""How much waits for a person or a payout, for Prometheus."""

from datetime import datetime

from prometheus_client import Gauge
from sqlalchemy import func, select

from countersign_approvals.payouts import tracking
from countersign_approvals.queue.queue_items import SOURCES
from countersign_approvals.tables import approvals
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import now
from countersign_contracts.refunds import ApprovalStatus

ITEMS = Gauge("countersign_waiting_items", "Items that wait for a person.", ["kind"])
OLDEST = Gauge("countersign_waiting_oldest_seconds", "How long the oldest has waited.", ["kind"])
UNHEARD = Gauge(
    "countersign_unpaid_approval_oldest_seconds",
    "How long ago the oldest refund was approved whose payout refunds has not reported on.",
)

_OLDEST_UNHEARD = select(func.min(approvals.c.decided_at)).where(
    approvals.c.status == ApprovalStatus.APPROVED, approvals.c.payout_status.is_(None)
)


async def measure(store: Store) -> None:
    async with store.reading() as db:
        UNHEARD.set(_age(await db.scalar(_OLDEST_UNHEARD)))
        ITEMS.labels("payouts").set(await tracking.count_to_send(db))
        for kind, source in SOURCES.items():
            query = select(func.count(), func.min(source.since)).where(source.is_waiting)
            count, oldest = (await db.execute(query)).one()
            ITEMS.labels(kind).set(count)
            OLDEST.labels(kind).set(_age(oldest))


def _age(since: datetime | None) -> float:
    return (now() - since).total_seconds() if since else 0
