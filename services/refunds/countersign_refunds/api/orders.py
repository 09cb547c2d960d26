"""Takes orders from the command line and from the shop's backend."""

import asyncio
from collections.abc import Iterable, Iterator
from io import BytesIO

from fastapi import APIRouter, HTTPException, Request
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.api.uploads import MEGABYTE, Counts, News, Reader, received, validated
from countersign_refunds.orders.importing.json_lines import read_orders
from countersign_refunds.orders.importing.reading import Reading
from countersign_refunds.orders.order import Order
from countersign_refunds.requests import superseding
from countersign_refunds.requests.freshness import KeptByShop
from countersign_refunds.store import orders
from countersign_runtime.store.database import Database

PUSH_LIMIT = 4 * MEGABYTE


def as_stored(lines: Iterable[str], _: Reading) -> Iterator[Order]:
    """For orders that have been read and checked already, which halves a long import."""
    return map(Order.model_validate_json, lines)


class OrderIntake:
    """Takes a request's orders, all or nothing."""

    def __init__(self, database: Database, kept_by_shop: KeptByShop | None = None) -> None:
        self._database, self._kept_by_shop = database, kept_by_shop
        # Writers queue here, because waiting in Postgres would use up the chat's connections.
        self._turn = asyncio.Lock()

    async def take(
        self, body: BytesIO, read: Reader[Order] = read_orders, news: News | None = None
    ) -> Counts:
        prepared = await validated(self._database, body, "order", read, orders.Prepared.of)
        async with self._turn, self._database.transaction() as work:
            theirs = await self._the_shops(work.db, prepared)
            ours = [order for order in prepared if order.id not in theirs]
            written = await orders.upsert(work.db, ours)
            await superseding.reassess_waiting(work, written.revised)
            counts = {"orders": len(ours), "changed": written.added + len(written.revised)}
            if theirs:
                counts["left_to_shop"] = len(theirs)
            if news:
                work.emit(news(counts))
        return counts

    async def _the_shops(self, db: AsyncConnection, given: list[orders.Prepared]) -> set[str]:
        """A file is older than what a connected shop has said, and lacks its line ids."""
        if not self._kept_by_shop:
            return set()
        await orders.take_turn(db)  # or a sync could link one before it is written
        return await self._kept_by_shop(db, [order.id for order in given])


def import_routes(intake: OrderIntake) -> APIRouter:
    router = APIRouter()

    @router.post("/orders")
    async def import_orders(request: Request) -> Counts:
        """Takes JSON Lines. All or nothing."""
        return await intake.take(await received(request, "order"))

    @router.post("/orders/as-stored")
    async def import_read_orders(request: Request) -> Counts:
        """Takes what the command line has read."""
        return await intake.take(await received(request, "order"), as_stored)

    return router


def push_routes(intake: OrderIntake) -> APIRouter:
    router = APIRouter()

    @router.post("/v1/orders")
    async def push_orders(request: Request) -> Counts:
        """Takes one order, an array or JSON Lines. All or nothing."""
        counts = await intake.take(await received(request, "order", PUSH_LIMIT))
        if not counts["orders"]:
            raise HTTPException(422, "The request holds no order.")
        return counts

    return router
