"""Reads what has changed in the shop. Each page commits with its cursor, so a crash loses none."""

import asyncio
from datetime import datetime
from typing import get_args

from countersign_contracts.base import now
from countersign_refunds.requests import superseding
from countersign_refunds.shops.live.cursors import Cursors, Position
from countersign_refunds.shops.live.links import Subject
from countersign_refunds.shops.live.mirror import Mirror
from countersign_refunds.shops.live.shop import AccessRefused, LiveShop, Throttled, Unavailable
from countersign_runtime.failures import describe
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import Backoff
from countersign_runtime.store.outages import Outage

TRIES_FOR_A_PAGE = 4
LOOK_AGAIN_SECONDS = 0.25


class Sync:
    def __init__(
        self, database: Database, shop: LiveShop, mirror: Mirror, backoff: Backoff
    ) -> None:
        self._database, self._shop, self._mirror, self._backoff = database, shop, mirror, backoff
        self.cursors = Cursors(shop)
        self._refusal = Outage(database, "shop_access_refused", "The shop can be read again.")

    async def catch_up(self) -> None:
        """Returns once all that had changed by now is stored, by this replica or another."""
        async with self._database.transaction() as work:
            asked_at = await self.cursors.prepare(work.db)
        # Products first, since an order is assessed by their categories.
        for subject in get_args(Subject):
            await self._catch_up_on(subject, asked_at)
        await self._refusal.end()

    async def _catch_up_on(self, subject: Subject, moment: datetime) -> None:
        failures = 0
        while True:
            async with self._database.transaction() as work:
                if (await self.cursors.positions(work.db))[subject].has_reached(moment):
                    return
                held = await self.cursors.claim(work.db, subject)
            if held is None:
                await asyncio.sleep(LOOK_AGAIN_SECONDS)
                continue
            try:
                await (self._orders if subject == "orders" else self._products)(held)
            except Throttled as error:
                await self._pause(held, error.wait_seconds)
            except Exception as error:
                failures += 1
                may_pass = isinstance(error, Unavailable) and not isinstance(error, AccessRefused)
                if not may_pass or failures >= TRIES_FOR_A_PAGE:
                    await self._fail(held, error)
                    raise
                await self._pause(held, self._backoff.after(failures))
            else:
                failures = 0

    async def _orders(self, held: Position) -> None:
        read_at, page = now(), await self._shop.changed_orders(held.cursor)
        async with self._database.transaction() as work:
            if page.items:
                await self._mirror.keep_orders(work, page.items, read_at)
            await self.cursors.advance(work.db, held, page)

    async def _products(self, held: Position) -> None:
        page = await self._shop.changed_products(held.cursor)
        async with self._database.transaction() as work:
            changed = page.items and await self._mirror.keep_products(work, page.items)
            await self.cursors.advance(work.db, held, page)
        if changed:
            await superseding.reassess_waiting_swaps(self._database)

    async def _pause(self, held: Position, seconds: float) -> None:
        async with self._database.transaction() as work:
            await self.cursors.pause(work.db, held, seconds)

    async def _fail(self, held: Position, error: Exception) -> None:
        async with self._database.transaction() as work:
            await self.cursors.fail(work.db, held, describe(error))
        if isinstance(error, AccessRefused):
            unseen = "Until that is mended, what changes in the shop is not seen here."
            await self._refusal.report(f"{error} {unseen}")
