"""Orders in, from the command line, and out, to the gateway."""

import asyncio
from itertools import islice
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from countersign_contracts.base import Email
from countersign_refunds.importing.json_lines import read_orders
from countersign_refunds.rules.purchase import Purchase
from countersign_refunds.store import orders, purchases
from countersign_runtime.store.database import Database
from countersign_runtime.textfiles import decode

BATCH = 1000


class CustomerQuery(BaseModel):
    email: Email


def import_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/orders")
    async def import_orders(request: Request) -> dict[str, int]:
        """Takes JSON Lines. All or nothing."""
        read = changed = 0
        try:
            incoming = read_orders(decode(await request.body()).split("\n"))
            async with database.transaction() as work:
                while batch := await asyncio.to_thread(list, islice(incoming, BATCH)):
                    read += len(batch)
                    changed += await orders.upsert(work.db, batch)
        except ValueError as error:
            raise HTTPException(422, f"No order was imported: {error}") from None
        return {"orders": read, "changed": changed}

    return router


def push_routes(database: Database) -> APIRouter:
    return APIRouter()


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
    return order.model_dump(exclude={"payments"}) | {
        "status": purchase.status,
        "total_minor": order.total_minor,
        "refunds": [request.model_dump(include=shown) for request in purchase.requests],
    }
