"""Nothing waits unseen: what is overdue is announced again, and what is too old expires."""

from datetime import timedelta

from sqlalchemy import func, select, update

from countersign_approvals.approvals import decisions
from countersign_approvals.drafts import reviewing
from countersign_approvals.queue.queue_items import NOUNS, SOURCES
from countersign_approvals.settings import ApprovalsSettings
from countersign_approvals.unit_of_work import Store

AT_ONCE = 200


class Deadlines:
    def __init__(self, store: Store, settings: ApprovalsSettings) -> None:
        self._store = store
        self._overdue = timedelta(hours=settings.overdue_after_hours)
        self._expiry = timedelta(hours=settings.expire_after_hours)

    async def announce_overdue(self) -> None:
        hours = f"{self._overdue / timedelta(hours=1):g}"
        for source in SOURCES.values():
            row = source.table.c
            late = source.is_waiting & ~row.overdue & (source.since < func.now() - self._overdue)
            some = select(row.id).where(late).limit(AT_ONCE).with_for_update(skip_locked=True)
            marking = update(source.table).where(row.id.in_(some)).values(overdue=True)
            async with self._store.transaction() as work:
                for id in await work.db.scalars(marking.returning(row.id)):
                    headline = f"Overdue: a {NOUNS[source.kind]} has waited more than {hours} h"
                    await work.alert(source.kind, id, headline)

    async def expire(self) -> None:
        """Tickets never expire: they are where expired requests and drafts end up."""
        for source, expire in (
            (SOURCES["refunds"], decisions.expire),
            (SOURCES["drafts"], reviewing.expire),
        ):
            old = source.is_waiting & (source.since < func.now() - self._expiry)
            async with self._store.reading() as db:
                ids = (await db.scalars(select(source.table.c.id).where(old).limit(AT_ONCE))).all()
            for id in ids:
                async with self._store.transaction() as work:
                    await expire(work, id)
