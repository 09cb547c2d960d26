"""Hands a new or held payout to a provider, if it is still owed and the controls allow it."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.phrases import day
from countersign_refunds.payouts import controls, tickets
from countersign_refunds.payouts.controls import Controls
from countersign_refunds.payouts.provider import Provider
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.store import payouts, purchases, requests
from countersign_runtime.store.database import Database, UnitOfWork


class Release:
    def __init__(
        self, database: Database, recorder: Recorder, providers: Sequence[Provider]
    ) -> None:
        self._database, self._recorder, self._providers = database, recorder, providers

    async def attempt(
        self, work: UnitOfWork, steady: Controls, purchase: Purchase, before: Payout
    ) -> None:
        """The caller holds the order's lock."""
        if await self._recorder.stop_if_outdated(work, purchase, before):
            return
        if purchase.request(before.approval_id).grant.awaits_return and not before.received_at:
            payout = await _awaiting_return(work, before)
        elif hold := await controls.hold_on(work.db, steady, before):
            payout = before.now(PayoutStatus.HELD, hold.reason)
            if hold.needs_person and payout != before:
                work.emit(tickets.over_the_cap(purchase, payout))
        else:
            payout = await self._hand_over(work, purchase, before)
        await self._recorder.record(work, purchase, before, payout)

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
        """A provider whose settings are gone would leave its payouts waiting in silence."""
        connected = {provider.name for provider in self._providers}
        async with self._database.transaction() as work:
            unfinished = PayoutStatus.SUBMITTED, PayoutStatus.PENDING
            for payout in await payouts.in_status(work.db, *unfinished):
                if payout.provider not in connected:
                    purchase = await purchases.get(work.db, payout.order_id)
                    why = f"The key for {payout.provider.title()} is no longer set."
                    work.emit(tickets.stuck(purchase, payout, why))

    async def _hand_over(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> Payout:
        for provider in self._providers:
            if taken := await provider.take(work, purchase, payout):
                return taken
        raise LookupError("no provider takes the payout, though the last should take any")


async def _awaiting_return(work: UnitOfWork, payout: Payout) -> Payout:
    policy, _ = await requests.as_asked(work.db, payout.approval_id)
    days = policy.returns.receive_within_days if policy.returns else 0
    last_day = now().astimezone(policy.zone).date() + timedelta(days=days)
    due = datetime.combine(last_day, time.max, policy.zone)
    detail = f"The goods are due back by {day(last_day)}."
    return payout.now(PayoutStatus.AWAITING_RETURN, detail).changed(due_back_at=due)
