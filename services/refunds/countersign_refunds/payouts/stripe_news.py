"""Applies what Stripe says, alike from an answer, a webhook or reconciliation."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import or_

from countersign_refunds.payouts import tickets
from countersign_refunds.payouts.ledger import Ledger
from countersign_refunds.payouts.stripe_amounts import from_stripe
from countersign_refunds.payouts.stripe_objects import Dispute, Refund, after_news
from countersign_refunds.store import at_provider, payouts, purchases, tables
from countersign_runtime.store.database import Database, UnitOfWork


class StripeNews:
    def __init__(self, database: Database, ledger: Ledger) -> None:
        self._database, self._ledger = database, ledger

    async def apply(self, news: Sequence[Refund | Dispute], order_id: str | None = None) -> None:
        """Safe to repeat. News of a payment that no order here has is passed over."""
        for item in news:
            if about := order_id or await self._order_of(item):
                async with self._database.transaction() as work:
                    await self._apply(work, about, item)

    async def _order_of(self, item: Refund | Dispute) -> str | None:
        async with self._database.reading() as db:
            if isinstance(item, Refund):
                row = tables.payouts.c
                ours = or_(row.provider_refund_id == item.id, row.approval_id == _approval(item))
                if found := await payouts.matching(db, ours):
                    return found[0].order_id
            return await at_provider.order_paid_by(db, item.references)

    async def _apply(self, work: UnitOfWork, order_id: str, item: Refund | Dispute) -> None:
        purchase = await purchases.lock_existing(work.db, order_id)
        if isinstance(item, Dispute):
            return await at_provider.note_dispute(work.db, order_id, item)
        known = await payouts.of_order(work.db, order_id)
        if payout := next(filter(item.settles, known), None):
            return await self._ledger.record(work, purchase, payout, after_news(payout, item))
        minor = 0 if item.failed else from_stripe(item.amount, purchase.order.currency)
        if await at_provider.note_outside_refund(work.db, order_id, item.id, minor) and minor:
            for payout in known:
                if payout.approval_id == _approval(item):
                    work.emit(tickets.unexpected_refund(purchase, payout, item.id))
        return None


def _approval(refund: Refund) -> UUID | None:
    try:
        return UUID(refund.approval_id or "")
    except ValueError:
        return None
