"""Compares our records with Stripe's, so that nothing depends on a webhook arriving."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from typing import Any

import structlog
from sqlalchemy import or_, select

from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.request import UNDECIDED, RequestState
from countersign_refunds.orders.order import Order
from countersign_refunds.payouts import tickets
from countersign_refunds.payouts.provider import Reconciled
from countersign_refunds.payouts.split import stripe_references
from countersign_refunds.shops.stripe.client import KeyRefused, Stripe, Unavailable, payment_filter
from countersign_refunds.shops.stripe.news import StripeNews
from countersign_refunds.shops.stripe.objects import DISPUTE_CLEARED, DISPUTE_LOST, Dispute, Refund
from countersign_refunds.shops.stripe.routing import STRIPE
from countersign_refunds.store import payouts, purchases, tables
from countersign_runtime.store.database import Database
from countersign_runtime.store.outages import Outage

log = structlog.get_logger(__name__)

# A bank can take 30 days to send a refund back.
REACH = timedelta(days=35)

_Look = Callable[[dict[str, Any]], Awaitable[Sequence[Refund | Dispute]]]


class Reconciliation:
    def __init__(
        self, database: Database, stripe: Stripe, news: StripeNews, patience: timedelta
    ) -> None:
        self._patience = patience
        self._database, self._stripe, self._news = database, stripe, news
        self._refusal = Outage(database, "stripe_key_refused", "Stripe accepts the key again.")

    async def run(self) -> Reconciled:
        """All that is recent in the account, then each open matter that this did not show."""
        seen: dict[str, Refund | Dispute] = {}
        problems: set[str] = set()

        async def review(where: dict[str, Any], order_id: str | None = None) -> None:
            looks: dict[str, _Look] = {
                "refunds": self._stripe.refunds,
                "disputes": self._stripe.disputes,
            }
            for name, look in looks.items():
                try:
                    found = await look(where)
                except Unavailable as error:
                    problems.add(f"Listing {name}: {error}")
                    if isinstance(error, KeyRefused) and name == "refunds":
                        raise
                else:
                    await self._news.apply(found, order_id)
                    seen.update({item.id: item for item in found})

        try:
            await review({"created": {"gte": int((now() - REACH).timestamp())}})
            for reference, order_id in await self._open_matters(set(seen)):
                await review(payment_filter(reference), order_id)
        except KeyRefused as error:
            log.error("Stripe refuses the API key", reason=str(error))
            stopped = "Until it is replaced, no refund is sent or checked."
            await self._refusal.report(f"{error} {stopped}")
        if not any(problem.startswith("Listing refunds") for problem in problems):
            await self._refusal.end()
        await self._report_the_long_pending()
        if problems:
            log.warning("reconciliation was incomplete", problems=sorted(problems))
        refunds = sum(isinstance(item, Refund) for item in seen.values())
        return Reconciled(
            refunds_seen=refunds, disputes_seen=len(seen) - refunds, problems=sorted(problems)
        )

    async def _open_matters(self, seen: set[str]) -> set[tuple[str, str]]:
        payout, request, dispute = tables.payouts.c, tables.requests.c, tables.disputes.c
        can_change = or_(
            payout.status.in_([PayoutStatus.PENDING, PayoutStatus.TO_SEND]),
            (payout.status == PayoutStatus.SUCCEEDED) & (payout.released_at > now() - REACH),
        )
        unpaid = [*UNDECIDED, RequestState.APPROVED]
        undecided = select(request.order_id).where(request.state.in_(unpaid))
        disputed = select(dispute.order_id).where(
            dispute.status.not_in([*DISPUTE_CLEARED, DISPUTE_LOST])
        )
        orders = select(tables.orders.c.document).where(
            tables.orders.c.id.in_(undecided.union(disputed))
        )
        async with self._database.reading() as db:
            sent = await payouts.matching(db, can_change, payout.provider == STRIPE)
            waiting = list(map(Order.model_validate, await db.scalars(orders)))
        return {
            (p.reference, p.order_id)
            for p in sent
            if p.reference and p.provider_refund_id not in seen
        } | {(reference, order.id) for order in waiting for reference in stripe_references(order)}

    async def _report_the_long_pending(self) -> None:
        row = tables.payouts.c
        late = (row.status == PayoutStatus.PENDING) & (row.released_at < now() - self._patience)
        async with self._database.transaction() as work:
            for payout in await payouts.matching(work.db, late):
                purchase = await purchases.get(work.db, payout.order_id)
                work.emit(tickets.still_pending(purchase, payout))
