"""The orders and customers that fit what a member of staff has typed."""

import re
from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter
from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.search import SHORTEST_PART, Search
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.references import lookup_key, possible_keys
from countersign_refunds.store import purchases
from countersign_refunds.store.tables import orders
from countersign_runtime.store.database import Database
from countersign_runtime.store.searching import addresses_like, searching

_ZEROS_AFTER_LETTERS = re.compile(r"(?<=\D)0*(?=\d)")


def search_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/search")
    async def find(search: Search) -> dict[str, Any]:
        """Orders whose id fits come first, then the newest of the customers who do."""
        async with searching(database) as db:
            customers = await addresses_like(db, orders.c.customer_email, search)
            ids = await order_ids_like(db, search, customers)
            found = await purchases.with_ids(db, ids)
        return {"customers": customers, "orders": list(map(_outline, found))}

    return router


async def order_ids_like(db: AsyncConnection, search: Search, customers: list[str]) -> list[str]:
    # Any that fit, not the newest: sorting would read every order whose id has a common part.
    queries = [select(orders.c.id).where(reading) for reading in _readings(search.text)]
    theirs = select(orders.c.id, orders.c.placed_at).where(orders.c.customer_email.in_(customers))
    ids: dict[str, None] = {}
    for query in (*queries, theirs.order_by(orders.c.placed_at.desc())):
        if len(ids) < search.limit:
            ids |= dict.fromkeys(await db.scalars(query.limit(search.limit)))
    return list(ids)[: search.limit]


def _readings(typed: str) -> Iterator[ColumnElement[bool]]:
    """The closest first. A key has only letters and digits, so none needs escaping."""
    key, stored = lookup_key(typed.casefold().strip().removeprefix("order ")), orders.c.lookup_key
    yield orders.c.id == typed.strip()
    yield stored.in_({key, *possible_keys(typed)} - {""})
    if len(key) >= SHORTEST_PART:
        yield stored.endswith(key)
        yield stored.contains(key)
        if (any_zeros := _ZEROS_AFTER_LETTERS.sub("0*", key)) != key and "@" not in typed:
            yield stored.regexp_match(f"^{any_zeros}$")


def _outline(purchase: Purchase) -> dict[str, Any]:
    order = purchase.order
    return order.model_dump(include={"id", "customer_email", "currency", "placed_at"}) | {
        "status": purchase.status,
        "total_minor": order.total_minor,
        "items": [line.name for line in order.lines],
    }
