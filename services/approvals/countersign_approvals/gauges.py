"""How much waits for a person, for Prometheus."""

from prometheus_client import Gauge
from sqlalchemy import func, select

from countersign_approvals.waiting import SOURCES
from countersign_approvals.work import Store
from countersign_contracts.base import now

ITEMS = Gauge("countersign_waiting_items", "Items that wait for a person.", ["kind"])
OLDEST = Gauge("countersign_waiting_oldest_seconds", "How long the oldest has waited.", ["kind"])


async def measure(store: Store) -> None:
    async with store.reading() as db:
        for kind, source in SOURCES.items():
            query = select(func.count(), func.min(source.since)).where(source.is_waiting)
            count, oldest = (await db.execute(query)).one()
            ITEMS.labels(kind).set(count)
            OLDEST.labels(kind).set((now() - oldest).total_seconds() if oldest else 0)
