"""Lets a new or held payout go out, if it is still owed and the controls allow it."""

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts import controls, tickets
from countersign_refunds.payouts.controls import Controls
from countersign_refunds.payouts.recorder import Ledger
from countersign_refunds.shops.stripe.routing import routed
from countersign_refunds.store import payouts, purchases
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Deliveries


class Release:
    def __init__(self, database: Database, ledger: Ledger, to_stripe: Deliveries | None) -> None:
        self._database, self._ledger, self._to_stripe = database, ledger, to_stripe

    async def attempt(
        self, work: UnitOfWork, steady: Controls, purchase: Purchase, before: Payout
    ) -> None:
        """The caller holds the order's lock."""
        if await self._ledger.stop_if_outdated(work, purchase, before):
            return
        if hold := await controls.hold_on(work.db, steady, before):
            payout = before.now(PayoutStatus.HELD, hold.reason)
            if hold.needs_person and payout != before:
                work.emit(tickets.over_the_cap(purchase, payout))
        else:
            payout = routed(before, purchase, stripe=self._to_stripe is not None)
        await self._ledger.record(work, purchase, before, payout)
        if self._to_stripe and payout.status is PayoutStatus.SUBMITTED:
            await self._to_stripe.add(work, payout.approval_id, str(payout.approval_id), {})

    async def resume_held(self) -> None:
        """Oldest first."""
        async with self._database.reading() as db:
            if (await controls.current(db)).stop:
                return
            held = await payouts.in_status(db, PayoutStatus.HELD)
        for listed in held:
            async with self._database.transaction() as work:
                purchase = await purchases.lock_existing(work.db, listed.order_id)
                payout = await payouts.get(work.db, listed.approval_id)
                if payout.status is PayoutStatus.HELD:
                    steady = await controls.held_steady(work.db)
                    await self.attempt(work, steady, purchase, payout)

    async def report_stranded(self) -> None:
        """For a start without Stripe's key, which would leave its payouts waiting in silence."""
        async with self._database.transaction() as work:
            unfinished = PayoutStatus.SUBMITTED, PayoutStatus.PENDING
            for payout in await payouts.in_status(work.db, *unfinished):
                if purchase := await purchases.find(work.db, payout.order_id):
                    why = "COUNTERSIGN_STRIPE_API_KEY is no longer set."
                    work.emit(tickets.stuck(purchase, payout, why))
