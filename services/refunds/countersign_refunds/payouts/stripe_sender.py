"""One attempt to have Stripe make a submitted payout: look, check the balance, send."""

import asyncio

import structlog

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.payouts import controls, tickets
from countersign_refunds.payouts.ledger import Ledger
from countersign_refunds.payouts.payout import PAUSED, Payout, obstacle, routed
from countersign_refunds.payouts.stripe_api import (
    KeyRefused,
    Refused,
    Stripe,
    Unavailable,
    payment_filter,
)
from countersign_refunds.payouts.stripe_news import StripeNews
from countersign_refunds.payouts.stripe_objects import Dispute, Refund
from countersign_refunds.store import payouts, purchases
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import Delivery

log = structlog.get_logger(__name__)

# With the default pauses, about two minutes.
ALERT_AT_ATTEMPT = 8
OPTIONAL_LOOK_SECONDS = 5


class StripeSender:
    def __init__(
        self, database: Database, ledger: Ledger, stripe: Stripe, news: StripeNews
    ) -> None:
        self._database, self._ledger, self._stripe, self._news = database, ledger, stripe, news

    async def send(self, delivery: Delivery) -> None:
        async with self._database.reading() as db:
            payout = await payouts.get(db, delivery.id)
        if payout.status is not PayoutStatus.SUBMITTED:
            return
        try:
            await self._look(payout)
            if cleared := await self._clear_to_send(payout):
                refund = await self._stripe.create_refund(cleared)
                await self._news.apply([refund], payout.order_id)
        except Refused as refusal:
            await self._note(payout, PayoutStatus.FAILED, f"Stripe refused it: {refusal}")
        except Exception as error:
            if isinstance(error, KeyRefused):
                log.error("Stripe refuses the API key", reason=describe(error))
            waits_for_us = isinstance(error, NotYet) and not isinstance(error, Unavailable)
            lasting = delivery.attempts >= ALERT_AT_ATTEMPT and not waits_for_us
            if lasting or isinstance(error, KeyRefused):
                await self._note(payout, PayoutStatus.SUBMITTED, describe(error))
            raise

    async def _look(self, payout: Payout) -> None:
        """Finds an earlier attempt's refund, refunds from the dashboard, and disputes."""
        where = payment_filter(payout.reference or "")
        patience = None if payout.attempted else OPTIONAL_LOOK_SECONDS
        refunds, disputes = await asyncio.gather(
            asyncio.wait_for(self._stripe.refunds(where), patience),
            asyncio.wait_for(self._stripe.disputes(where), OPTIONAL_LOOK_SECONDS),
            return_exceptions=True,
        )
        if payout.attempted and isinstance(refunds, BaseException):
            raise refunds  # the key may have expired, so a blind retry could pay twice
        found: list[Refund | Dispute] = []
        for answer in (refunds, disputes):
            if isinstance(answer, list):
                found += answer
            elif isinstance(answer, Exception):
                log.info("paying without a look-up", reason=describe(answer))
        await self._news.apply(found, payout.order_id)

    async def _clear_to_send(self, seen: Payout) -> Payout | None:
        """Commits the attempt before it is made, so that whoever comes next looks first."""
        async with self._database.transaction() as work:
            purchase = await purchases.lock_existing(work.db, seen.order_id)
            payout = before = await payouts.get(work.db, seen.approval_id)
            if before.status is not PayoutStatus.SUBMITTED:
                return None
            if before.attempted != seen.attempted:
                raise NotYet("another replica has tried it meanwhile")
            if await controls.paused(work.db):
                raise NotYet(PAUSED)
            others = await payouts.beside(work.db, before)
            if reason := obstacle(before, purchase, others):
                payout = before.now(PayoutStatus.FAILED, reason)
            elif not before.attempted:
                payout = routed(before, purchase, others, stripe=True)
            if sending := payout.status is PayoutStatus.SUBMITTED:
                payout = payout.changed(attempted=True)
            await self._ledger.record(work, purchase, before, payout)
        return payout if sending else None

    async def _note(self, seen: Payout, status: PayoutStatus, detail: str) -> None:
        async with self._database.transaction() as work:
            purchase = await purchases.lock_existing(work.db, seen.order_id)
            before = await payouts.get(work.db, seen.approval_id)
            if before.status is not PayoutStatus.SUBMITTED:
                return
            await self._ledger.record(work, purchase, before, before.now(status, detail))
            if status is PayoutStatus.SUBMITTED and not before.detail:
                work.emit(tickets.stuck(purchase, before, detail))
