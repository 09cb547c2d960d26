"""One attempt to have Stripe make a submitted payout: look, assess again, send."""

import asyncio

import structlog

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.payouts import sending
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.payouts.split import for_the_shop
from countersign_refunds.shops.stripe.client import (
    KeyRefused,
    Refused,
    Stripe,
    Unavailable,
    payment_filter,
)
from countersign_refunds.shops.stripe.news import StripeNews
from countersign_refunds.shops.stripe.objects import Charge, Dispute, Refund
from countersign_refunds.shops.stripe.routing import to_the_card
from countersign_refunds.store import payouts
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import Delivery

log = structlog.get_logger(__name__)

OPTIONAL_LOOK_SECONDS = 5


class StripeSender:
    def __init__(
        self, database: Database, recorder: Recorder, stripe: Stripe, news: StripeNews
    ) -> None:
        self._database, self._recorder, self._stripe, self._news = database, recorder, stripe, news

    async def send(self, delivery: Delivery) -> None:
        async with self._database.reading() as db:
            payout = await payouts.get(db, delivery.id)
        if payout.status is not PayoutStatus.SUBMITTED:
            return
        try:
            await self._look(payout)
            charge = await self._stripe.charge(payout.reference or "")
            if cleared := await self._clear_to_send(payout, charge):
                refund = await self._stripe.create_refund(*cleared)
                await self._news.apply([refund], payout.order_id)
        except Refused as refusal:
            await self._note(payout, PayoutStatus.FAILED, f"Stripe refused it: {refusal}")
        except Exception as error:
            if isinstance(error, KeyRefused):
                log.error("Stripe refuses the API key", reason=describe(error))
            waits_for_us = isinstance(error, NotYet) and not isinstance(error, Unavailable)
            lasting = delivery.attempts >= sending.ALERT_AT_ATTEMPT and not waits_for_us
            if lasting or isinstance(error, KeyRefused):
                await self._note(payout, PayoutStatus.SUBMITTED, describe(error))
            raise

    async def _look(self, payout: Payout) -> None:
        """Finds an earlier attempt's refund, refunds from the dashboard, and disputes."""
        where = payment_filter(payout.reference or "")
        # Stripe forgets an idempotency key after a day, so paying without this could pay twice.
        found: list[Refund | Dispute] = [*await self._stripe.refunds(where)]
        try:
            async with asyncio.timeout(OPTIONAL_LOOK_SECONDS):
                found += await self._stripe.disputes(where)
        except (Unavailable, TimeoutError) as error:
            # Stripe itself refuses to refund a disputed charge.
            log.info("paying without a look at disputes", reason=describe(error))
        await self._news.apply(found, payout.order_id)

    async def _clear_to_send(
        self, seen: Payout, charge: Charge
    ) -> tuple[Payout, str | None] | None:
        """Commits the attempt before it is made. Gives the payout, and any address to instruct."""
        async with self._database.transaction() as work:
            purchase, before = await sending.lock(work, seen)
            payout = before
            if before.status is not PayoutStatus.SUBMITTED:
                return None
            if before.attempted != seen.attempted:
                raise NotYet("another replica has tried it meanwhile")
            await sending.wait_while_paused(work)
            if await self._recorder.stop_if_outdated(work, purchase, before):
                return None
            if not before.attempted:
                payout = to_the_card(purchase, before) or for_the_shop(purchase, before)
            if payout.reference == seen.reference and charge.currency != payout.currency:
                differs = (
                    f"The order is in {payout.currency}, but Stripe charged {charge.currency}."
                )
                payout = before.now(PayoutStatus.FAILED, differs)
            if goes := payout.status is PayoutStatus.SUBMITTED:
                payout = payout.changed(attempted=payout.reference == seen.reference)
            await self._recorder.record(work, purchase, before, payout)
        if goes and not payout.attempted:
            raise NotYet("the order now names another payment, which must be looked up first")
        email = purchase.order.customer_email if charge.needs_instructions else None
        return (payout, email) if goes else None

    async def _note(self, seen: Payout, status: PayoutStatus, detail: str) -> None:
        await sending.note(self._database, self._recorder, seen, status, detail)
