"""Orders in, from the command line and the shop's backend, and out, to the gateway."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from countersign_contracts.base import Email
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.importing.json_lines import read_orders
from countersign_refunds.orders.importing.reading import Reading
from countersign_refunds.orders.order import Order
from countersign_refunds.requests import superseding
from countersign_refunds.store import orders, policies, purchases
from countersign_runtime.store.database import Database
from countersign_runtime.text.files import read_lines

MEGABYTE = 1024 * 1024
IMPORT_LIMIT = 512 * MEGABYTE
PUSH_LIMIT = 4 * MEGABYTE
ORDERS_BETWEEN_PAUSES = 25


Reader = Callable[[Iterable[str], Reading], Iterator[Order]]


class CustomerQuery(BaseModel):
    email: Email


class Intake:
    """Takes a request's orders, all or nothing."""

    def __init__(self, database: Database, limit: int) -> None:
        self._database, self._limit = database, limit
        # Writers queue here, because waiting in Postgres would use up the chat's connections.
        self._turn = asyncio.Lock()

    async def take(self, request: Request, read: Reader = read_orders) -> dict[str, int]:
        # All is validated before the transaction opens, so that it never sits idle.
        prepared = await self._validated(await self._body(request), read)
        async with self._turn, self._database.transaction() as work:
            written = await orders.upsert(work.db, prepared)
            await superseding.reassess_waiting(work, written.revised)
        return {"orders": len(prepared), "changed": written.added + len(written.revised)}

    async def _body(self, request: Request) -> BytesIO:
        body, size = BytesIO(), 0
        async for chunk in request.stream():
            size += len(chunk)
            if size <= self._limit:
                body.write(chunk)
            elif size > 2 * self._limit:  # read on a while, or the client never sees the answer
                break
        if size > self._limit:
            limit = f"{self._limit // MEGABYTE} MB"
            raise HTTPException(413, f"No order was imported: send at most {limit} at a time.")
        return body

    async def _validated(self, body: BytesIO, read: Reader) -> list[orders.Prepared]:
        async with self._database.reading() as db:
            policy = await policies.current(db)
        reading = Reading(policy.zone, shop_currency=policy.currency)
        prepared = []
        try:
            for order in read(read_lines(body), reading):
                prepared.append(orders.Prepared.of(order))
                # Pauses let chat turns in sooner than a thread, which would hold the GIL for 5 ms.
                if len(prepared) % ORDERS_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)
        except ValueError as error:
            raise HTTPException(422, f"No order was imported: {error}") from None
        return prepared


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


def customer_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/customer-orders")
    async def customer_orders(query: CustomerQuery) -> dict[str, Any]:
        async with database.reading() as db:
            account = await purchases.of_customer(db, query.email)
        return {"items": [_for_customer(purchase) for purchase in account]}

    return router


def _for_customer(purchase: Purchase) -> dict[str, Any]:
    order = purchase.order
    shown = {"approval_id", "state", "amount_minor", "approved_minor", "asked_at"}
    shown |= {"kind", "reason", "terms", "summary"}
    return order.model_dump(exclude={"payments", "discrepancy"}) | {
        "status": purchase.status,
        "lines": [line.model_dump() | {"id": id} for id, line in order.lines_by_id.items()],
        "total_minor": order.total_minor,
        "refunds": [request.model_dump(include=shown) for request in purchase.requests],
    }
