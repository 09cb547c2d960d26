"""Records what came of asking the shop, and tells a person where one is needed."""

from datetime import timedelta

from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import LEDGER, Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts import sending, tickets
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.payouts.split import for_the_shop
from countersign_refunds.shops.live import attempts
from countersign_refunds.shops.live.attempts import Attempt
from countersign_refunds.shops.live.jobs import ByHand, Done, Outcome, Pending, Refused, Unknown
from countersign_refunds.shops.live.shop import LiveShop
from countersign_refunds.store import requests
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database, UnitOfWork

UNFINISHED = (PayoutStatus.SUBMITTED, PayoutStatus.PENDING)
LONG_PENDING = timedelta(hours=24)


class Results:
    def __init__(self, database: Database, recorder: Recorder, shop: LiveShop) -> None:
        self._database, self._recorder, self._shop = database, recorder, shop

    async def record(self, seen: Payout, attempt: Attempt, outcome: Outcome) -> None:
        async with self._database.transaction() as work:
            purchase, before = await sending.lock(work, seen)
            if before.status not in UNFINISHED:
                return await self._record_late(work, purchase, before, outcome)
            is_latest = (await attempts.latest(work.db, seen.approval_id)).number == attempt.number
            if not (is_latest or isinstance(outcome, Done)):
                raise NotYet("another replica has tried it meanwhile")
            if isinstance(outcome, Pending):
                await attempts.save(work.db, attempt.but(progress=outcome.progress, doubt=None))
            elif isinstance(outcome, Unknown):
                await attempts.save(work.db, attempt.but(doubt=outcome.reason))
            return await self._apply(work, purchase, before, outcome)

    async def note_untouched(self, seen: Payout, attempt: Attempt) -> None:
        """The call never reached the shop, so it can simply be made again."""
        async with self._database.transaction() as work:
            await sending.lock(work, seen)
            if (await attempts.latest(work.db, seen.approval_id)).number == attempt.number:
                await attempts.save(work.db, attempt.but(doubt=None))

    async def note_stuck(self, seen: Payout, why: str) -> None:
        await sending.note(self._database, self._recorder, seen, PayoutStatus.SUBMITTED, why)
        if seen.status is PayoutStatus.PENDING:
            async with self._database.transaction() as work:
                purchase, payout = await sending.lock(work, seen)
                if payout.status is PayoutStatus.PENDING:
                    why = f"{self._shop.title} cannot be used."
                    work.emit(tickets.stuck(purchase, payout, why))

    async def _apply(
        self, work: UnitOfWork, purchase: Purchase, before: Payout, outcome: Outcome
    ) -> None:
        title, payout = self._shop.title, before
        if isinstance(outcome, Done | Pending) and outcome.refund_id:
            payout = payout.changed(provider_refund_id=outcome.refund_id)
        match outcome:
            case Done():
                payout = payout.changed(provider=self._shop.name, manual_minor=0)
                payout = payout.now(PayoutStatus.SUCCEEDED)
                if outcome.rewrote_lines:
                    await requests.note_rewritten(work.db, purchase.request(payout.approval_id))
                if outcome.left_to_do:
                    work.emit(tickets.loose_end(purchase, payout, outcome.left_to_do))
            case Pending():
                payout = payout.now(PayoutStatus.PENDING, outcome.detail)
                if now() - (payout.released_at or now()) > LONG_PENDING:
                    work.emit(tickets.still_pending(purchase, payout, title))
            case Refused():
                payout = payout.now(PayoutStatus.FAILED, f"{title} refused it: {outcome.reason}")
            case ByHand():
                payout = _task(purchase, payout, outcome.reason)
            case Unknown(lasting=True):
                check = f"Check in {title} and at the payment gateway before you do it by hand."
                payout = _task(purchase, payout, f"{outcome.reason} {check}")
                work.emit(tickets.unconfirmed(purchase, payout))
        await self._recorder.record(work, purchase, before, payout)

    async def _record_late(
        self, work: UnitOfWork, purchase: Purchase, payout: Payout, outcome: Outcome
    ) -> None:
        """From a replica that was frozen for so long that another went on without it."""
        if not isinstance(outcome, Done | Pending):
            return
        if (payout.provider, payout.status) == (self._shop.name, PayoutStatus.SUCCEEDED):
            return
        if isinstance(outcome, Done) and payout.provider == LEDGER and payout.is_to_send:
            await self._apply(work, purchase, payout, outcome)
        else:
            what = outcome.refund_id or "or change"
            work.emit(tickets.unexpected_refund(purchase, payout, what, self._shop.title))


def _task(purchase: Purchase, payout: Payout, why: str) -> Payout:
    task = for_the_shop(purchase, payout)
    return task.changed(detail=f"{why} {task.detail}".strip())
