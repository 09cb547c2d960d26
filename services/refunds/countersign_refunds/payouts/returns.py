"""Releases a payout when its goods come back, and expires it when they never do."""

from countersign_contracts.base import now
from countersign_contracts.refunds import GoodsReceived, PayoutStatus
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.payouts.release import Release
from countersign_refunds.requests.narrowing import narrowed
from countersign_refunds.store import payouts, purchases, requests
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.store.database import Database, UnitOfWork


class AwaitedReturns:
    def __init__(self, database: Database, recorder: Recorder, release: Release) -> None:
        self._database, self._recorder, self._release = database, recorder, release

    async def note_arrival(self, event: GoodsReceived, work: UnitOfWork) -> None:
        purchase = await purchases.lock(work.db, event.order_id)
        before = purchase.payout(event.approval_id) if purchase else None
        if purchase is None or before is None:
            raise NotYet("the payout whose goods have come has not been recorded")
        if before.status is not PayoutStatus.AWAITING_RETURN:
            return
        payout = before.changed(received_at=event.occurred_at)
        if event.lines:
            part = await narrowed(work.db, purchase.request(event.approval_id), event.lines)
            if isinstance(part, str):
                raise Unacceptable(part)
            await requests.narrow(work.db, event.approval_id, part)
            payout = payout.lowered_to(part.amount_minor)
        await payouts.note_arrival(work.db, payout)
        steady = await controls.held_steady(work.db)
        await self._release.attempt(
            work, steady, await purchases.get(work.db, event.order_id), payout
        )

    async def expire_the_overdue(self) -> None:
        async with self._database.reading() as db:
            awaited = await payouts.in_status(db, PayoutStatus.AWAITING_RETURN)
        for listed in (payout for payout in awaited if (payout.due_back_at or now()) < now()):
            async with self._database.transaction() as work:
                purchase = await purchases.lock_existing(work.db, listed.order_id)
                payout = purchase.payout(listed.approval_id)
                if payout and payout.status is PayoutStatus.AWAITING_RETURN:
                    await self._recorder.expire(work, purchase, payout)
