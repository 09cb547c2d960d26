"""Takes orders from the command line and from the shop's backend."""

import asyncio

from fastapi import APIRouter, HTTPException, Request

from countersign_refunds.api.uploads import IMPORT_LIMIT, MEGABYTE, Reader, Upload
from countersign_refunds.orders.importing.json_lines import read_orders
from countersign_refunds.orders.order import Order
from countersign_refunds.requests import superseding
from countersign_refunds.store import orders
from countersign_runtime.store.database import Database

PUSH_LIMIT = 4 * MEGABYTE


class Intake:
    """Takes a request's orders, all or nothing."""

    def __init__(self, database: Database, limit: int) -> None:
        self._database, self._limit = database, limit
        # Writers queue here, because waiting in Postgres would use up the chat's connections.
        self._turn = asyncio.Lock()

    async def take(self, request: Request, read: Reader[Order] = read_orders) -> dict[str, int]:
        upload = Upload(self._database, request, "order", self._limit)
        prepared = await upload.validated(read, orders.Prepared.of)
        async with self._turn, self._database.transaction() as work:
            written = await orders.upsert(work.db, prepared)
            await superseding.reassess_waiting(work, written.revised)
        return {"orders": len(prepared), "changed": written.added + len(written.revised)}


def import_routes(database: Database) -> APIRouter:
    router, intake = APIRouter(), Intake(database, IMPORT_LIMIT)

    @router.post("/orders")
    async def import_orders(request: Request) -> dict[str, int]:
        """Takes JSON Lines. All or nothing."""
        return await intake.take(request)

    @router.post("/orders/as-stored")
    async def import_read_orders(request: Request) -> dict[str, int]:
        """Takes orders that the command line has read and checked, which halves a long import."""
        return await intake.take(request, lambda lines, _: map(Order.model_validate_json, lines))

    return router


def push_routes(database: Database) -> APIRouter:
    router, intake = APIRouter(), Intake(database, PUSH_LIMIT)

    @router.post("/v1/orders")
    async def push_orders(request: Request) -> dict[str, int]:
        """Takes one order, an array or JSON Lines. All or nothing."""
        counts = await intake.take(request)
        if not counts["orders"]:
            raise HTTPException(422, "The request holds no order.")
        return counts

    return router
