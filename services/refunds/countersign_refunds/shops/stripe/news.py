"""Applies what Stripe says, alike from an answer, a webhook or reconciliation."""

from collections.abc import Sequence

from sqlalchemy import or_

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.elsewhere import ProviderRefund
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts import tickets
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.requests import superseding
from countersign_refunds.shops.stripe import records
from countersign_refunds.shops.stripe.amounts import from_stripe
from countersign_refunds.shops.stripe.objects import Dispute, Refund, after_news
from countersign_refunds.store import payouts, purchases, tables
from countersign_runtime.store.database import Database, UnitOfWork


class StripeNews:
    def __init__(self, database: Database, recorder: Recorder) -> None:
        self._database, self._recorder = database, recorder

    async def apply(self, news: Sequence[Refund | Dispute], order_id: str | None = None) -> None:
        """Safe to repeat. News of a payment that no order here has is passed over."""
        for item in news:
            if about := order_id or await self._order_of(item):
                async with self._database.transaction() as work:
                    await self._apply(work, await purchases.lock_existing(work.db, about), item)

    async def _order_of(self, item: Refund | Dispute) -> str | None:
        async with self._database.reading() as db:
            if isinstance(item, Refund):
                row = tables.payouts.c
                ours = or_(row.provider_refund_id == item.id, row.approval_id == item.approval_id)
                if found := await payouts.matching(db, ours):
                    return found[0].order_id
            return await records.order_paid_by(db, item.references)

    async def _apply(self, work: UnitOfWork, purchase: Purchase, item: Refund | Dispute) -> None:
        if isinstance(item, Dispute):
            await records.note_dispute(work.db, purchase.order.id, item)
        elif payout := next(filter(item.settles, purchase.payouts), None):
            return await self._settle(work, purchase, payout, item)
        else:
            await _note_other_refund(work, purchase, item)
        return await superseding.reassess_waiting(work, [purchase.order.id])

    async def _settle(
        self, work: UnitOfWork, purchase: Purchase, before: Payout, refund: Refund
    ) -> None:
        payout = after_news(before, refund)
        await self._recorder.record(work, purchase, before, payout)
        if payout.status is PayoutStatus.PENDING and refund.waits_for_someone and payout != before:
            work.emit(tickets.still_pending(purchase, payout))


async def _note_other_refund(work: UnitOfWork, purchase: Purchase, refund: Refund) -> None:
    minor = 0 if refund.failed else from_stripe(refund.amount, purchase.order.currency)
    noted = ProviderRefund(id=refund.id, amount_minor=minor, approval_id=refund.approval_id)
    await records.note_refund(work.db, purchase.order.id, noted)
    payout = purchase.payout(refund.approval_id) if refund.approval_id else None
    is_new = all(known.id != refund.id for known in purchase.provider_refunds)
    if payout and minor and is_new:
        work.emit(tickets.unexpected_refund(purchase, payout, refund.id))
