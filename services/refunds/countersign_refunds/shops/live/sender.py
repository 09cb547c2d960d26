"""Has the shop carry a payout out once: read afresh, settle any doubt, assess again, ask."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from countersign_contracts.base import now
from countersign_refunds.books.payout import Payout
from countersign_refunds.payouts import sending
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.payouts.split import for_the_shop
from countersign_refunds.requests.freshness import needs_stock
from countersign_refunds.shops.live import attempts
from countersign_refunds.shops.live.attempts import Attempt
from countersign_refunds.shops.live.briefing import job_for
from countersign_refunds.shops.live.cursors import Cursors
from countersign_refunds.shops.live.jobs import (
    Absent,
    Done,
    Job,
    Outcome,
    Pending,
    Refused,
    Unknown,
)
from countersign_refunds.shops.live.mirror import Mirror
from countersign_refunds.shops.live.results import UNFINISHED, Results
from countersign_refunds.shops.live.shop import (
    AccessRefused,
    LiveShop,
    ShopOrder,
    Throttled,
    Unavailable,
)
from countersign_refunds.store import payouts, purchases
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import Delivery

LONGEST_THROTTLE_SECONDS = 300


class ShopSender:
    def __init__(
        self,
        database: Database,
        recorder: Recorder,
        shop: LiveShop,
        mirror: Mirror,
        patience: timedelta,
    ) -> None:
        self._database, self._recorder, self._shop, self._mirror = database, recorder, shop, mirror
        self._results, self._patience = Results(database, recorder, shop), patience

    async def send(self, delivery: Delivery) -> None:
        async with self._database.reading() as db:
            payout = await payouts.get(db, delivery.id)
        if payout.status not in UNFINISHED:
            return
        try:
            await self._go_on_with(payout)
        except Exception as error:
            waits_for_us = isinstance(error, NotYet) and not isinstance(error, Unavailable)
            lasting = delivery.attempts >= sending.ALERT_AT_ATTEMPT and not waits_for_us
            if lasting or isinstance(error, AccessRefused):
                await self._results.note_stuck(payout, describe(error))
            if isinstance(error, Throttled):
                await asyncio.sleep(min(error.wait_seconds, LONGEST_THROTTLE_SECONDS))
            raise

    async def _go_on_with(self, payout: Payout) -> None:
        async with self._database.reading() as db:
            # Before the order is read, or an attempt made meanwhile would seem to have failed.
            attempt = await attempts.latest(db, payout.approval_id)
            purchase = await purchases.get(db, payout.order_id)
            all_read = await Cursors(self._shop).has_read_every_order(db)
            links = await self._mirror.links.of(db, [payout.order_id])
        if not links:
            if all_read:
                return await self._without_the_order(payout, attempt)
            raise Unavailable(f"The order has not been read from {self._shop.title} yet.")
        stock = needs_stock(purchase.request(payout.approval_id))
        fresh = await self._mirror.read_order(links[0].shop_id, stock=stock)
        if not isinstance(fresh, ShopOrder):
            return await self._without_the_order(payout, attempt)

        outcome: Outcome | None = None
        # A restored backup may have forgotten the attempt.
        if attempt.doubt or (payout.approval_id in fresh.ours.values() and not attempt.progress):
            job = job_for(purchase, payout, fresh.order, attempt.progress)
            outcome = await self._look_for(job, fresh, attempt)
        if outcome is None:
            if not (cleared := await self._clear_to_send(payout, attempt, fresh)):
                return None
            attempt, job = cleared
            outcome = await self._ask(payout, attempt, job, fresh)
            if isinstance(outcome, Unknown) and not outcome.lasting:
                await self._results.record(payout, attempt, outcome)
                # A shop whose writes keep failing is down, though its reads may work.
                raise Unavailable(outcome.reason)
        await self._results.record(payout, attempt, outcome)
        if isinstance(outcome, Done):
            with suppress(Unavailable):  # the next sync brings it
                await self._mirror.read_order(fresh.shop_id)
        elif isinstance(outcome, Pending):
            raise NotYet(outcome.detail)
        elif isinstance(outcome, Unknown) and not outcome.lasting:
            raise NotYet(outcome.reason)
        return None

    async def _look_for(self, job: Job, fresh: ShopOrder, attempt: Attempt) -> Outcome | None:
        """None if it is safe to ask again. The shop gets a while to finish what it may be doing."""
        match found := await self._shop.look_for(job, fresh):
            case Absent(proven=True):
                return None
            case Absent():
                found = Unknown(attempt.doubt or "The shop shows no such refund.")
        if isinstance(found, Unknown) and now() - attempt.began_at > self._patience:
            return Unknown(found.reason, lasting=True)
        return found

    async def _clear_to_send(
        self, seen: Payout, last: Attempt, fresh: ShopOrder
    ) -> tuple[Attempt, Job] | None:
        """Commits the attempt before it is made."""
        async with self._database.transaction() as work:
            purchase, payout = await sending.lock(work, seen)
            if payout.status not in UNFINISHED:
                return None
            stored = await attempts.latest(work.db, payout.approval_id)
            if (stored.number, stored.progress) != (last.number, last.progress):
                raise NotYet("another replica has tried it meanwhile")
            await sending.wait_while_paused(work)
            # What has been begun has changed the order, and must be seen through.
            if not last.progress:
                if await self._recorder.stop_if_outdated(work, purchase, payout):
                    return None
                if not self._shop.can_do(purchase.request(payout.approval_id)):
                    task = for_the_shop(purchase, payout)
                    await self._recorder.record(work, purchase, payout, task)
                    return None
            attempt = last.followed()
            await attempts.save(work.db, attempt)
        return attempt, job_for(purchase, payout, fresh.order, attempt.progress)

    async def _ask(self, payout: Payout, attempt: Attempt, job: Job, fresh: ShopOrder) -> Outcome:
        try:
            outcome = await self._shop.carry_out(job, fresh)
        except Unavailable:
            await self._results.note_untouched(payout, attempt)
            raise
        if isinstance(outcome, Refused) and attempt.number > 1:
            # The reason may be that an earlier attempt has landed since the order was read.
            again = await self._mirror.read_order(fresh.shop_id)
            if not isinstance(again, ShopOrder):
                return Unknown(outcome.reason)
            if payout.approval_id in again.ours.values():
                return await self._look_for(job, again, attempt) or Unknown(outcome.reason)
        return outcome

    async def _without_the_order(self, seen: Payout, attempt: Attempt) -> None:
        if attempt.doubt or attempt.progress:
            why = f"The order can no longer be read from {self._shop.title}."
            return await self._results.record(seen, attempt, Unknown(why, lasting=True))
        async with self._database.transaction() as work:
            purchase, payout = await sending.lock(work, seen)
            if (await attempts.latest(work.db, payout.approval_id)).number != attempt.number:
                raise NotYet("another replica has tried it meanwhile")
            is_open = payout.status in UNFINISHED
            if is_open and not await self._recorder.stop_if_outdated(work, purchase, payout):
                await self._recorder.record(work, purchase, payout, for_the_shop(purchase, payout))
        return None
