"""The catalog in, from the command line."""

import asyncio
from io import BytesIO

from fastapi import APIRouter, HTTPException, Request

from countersign_refunds.api.uploads import Counts, News, received, validated
from countersign_refunds.orders.importing.json_lines import read_products
from countersign_refunds.requests import superseding
from countersign_refunds.store import products
from countersign_runtime.store.database import Database


class ProductIntake:
    """Takes a request's products, all or nothing."""

    def __init__(self, database: Database, *, has_shop: bool) -> None:
        self._database, self._has_shop = database, has_shop
        # Writers queue here, because waiting in Postgres would use up the chat's connections.
        self._turn = asyncio.Lock()

    async def take(self, body: BytesIO, replace: bool, news: News | None = None) -> Counts:
        if replace and self._has_shop:
            cause = "--replace would remove the connected shop's products"
            raise HTTPException(422, f"No product was imported: {cause}.")
        database = self._database
        prepared = await validated(database, body, "product", read_products, products.Prepared.of)
        if not prepared:
            raise HTTPException(422, "The request holds no product.")
        ids = [product.id for product in prepared]
        async with self._turn, database.transaction() as work:
            changed = await products.upsert(work.db, prepared)
            dropped = await products.drop_all_but(work.db, ids) if replace else 0
            counts = {"products": len(ids), "changed": changed, "dropped": dropped}
            if news:
                work.emit(news(counts))
        if changed or dropped:
            await superseding.reassess_waiting_swaps(database)
        return counts


def product_routes(intake: ProductIntake) -> APIRouter:
    router = APIRouter()

    @router.post("/products")
    async def import_products(request: Request, replace: bool = False) -> Counts:
        """Takes JSON Lines. All or nothing. `replace` drops every product that is not in them."""
        return await intake.take(await received(request, "product"), replace)

    return router
