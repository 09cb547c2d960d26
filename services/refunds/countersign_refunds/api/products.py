"""The catalog in, from the command line."""

import asyncio

from fastapi import APIRouter, HTTPException, Request

from countersign_refunds.api.uploads import Upload
from countersign_refunds.orders.importing.json_lines import read_products
from countersign_refunds.requests import superseding
from countersign_refunds.store import products
from countersign_runtime.store.database import Database


def product_routes(database: Database) -> APIRouter:
    router = APIRouter()
    # Writers queue here, because waiting in Postgres would use up the chat's connections.
    turn = asyncio.Lock()

    @router.post("/products")
    async def import_products(request: Request, replace: bool = False) -> dict[str, int]:
        """Takes JSON Lines. All or nothing. `replace` drops every product that is not in them."""
        upload = Upload(database, request, "product")
        prepared = await upload.validated(read_products, products.Prepared.of)
        if not prepared:
            raise HTTPException(422, "The request holds no product.")
        ids = [product.id for product in prepared]
        async with turn, database.transaction() as work:
            changed = await products.upsert(work.db, prepared)
            dropped = await products.drop_all_but(work.db, ids) if replace else 0
        if changed or dropped:
            await superseding.reassess_waiting_swaps(database)
        return {"products": len(ids), "changed": changed, "dropped": dropped}

    return router
