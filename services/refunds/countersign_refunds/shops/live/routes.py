"""What `countersign shop sync` and `countersign doctor` ask."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from fastapi import APIRouter, HTTPException

from countersign_refunds.shops.live.cursors import Cursors
from countersign_refunds.shops.live.links import Links
from countersign_refunds.shops.live.shop import Finding, LiveShop, Unavailable
from countersign_refunds.store import products
from countersign_runtime.store.database import Database


def shop_routes(
    database: Database, shop: LiveShop, sync_now: Callable[[], None], webhook_url: str | None
) -> APIRouter:
    router, cursors, links = APIRouter(prefix="/shop"), Cursors(shop), Links(shop)

    @router.post("/sync")
    async def start(everything: bool = False) -> dict[str, datetime]:
        """It goes on in the background. Follow it with `GET`, from `since`."""
        async with database.transaction() as work:
            since = await cursors.prepare(work.db)
            if everything:
                await cursors.rewind(work.db)
        sync_now()
        return {"since": since}

    @router.get("/sync")
    async def progress(since: datetime) -> dict[str, Any]:
        async with database.reading() as db:
            positions = await cursors.positions(db)
            for subject in ("products", "orders"):
                if (at := positions[subject]).has_reached(since):
                    continue
                failure = at.failure if at.failed_at and at.failed_at >= since else None
                state = at.model_dump(include={"subject", "read", "remaining"})
                return state | {"shop": shop.title, "done": False, "failure": failure}
            left_out, reasons = await links.left_out(db)
            counts = {"orders": await links.count(db), "products": await products.count(db)}
        return counts | {"shop": shop.title, "done": True, "left_out": left_out, "reasons": reasons}

    @router.get("/check")
    async def check() -> list[Finding]:
        try:
            found = await shop.check(webhook_url)
        except Unavailable as error:
            found = [Finding(False, str(error), "Check the shop, its address and its key.")]
        async with database.reading() as db:
            positions = await cursors.positions(db)
        for subject, at in positions.items():
            if at.failure and all(finding.ok for finding in found):
                fix = "Run `countersign shop sync`."
                found.append(Finding(False, f"Reading {subject} failed: {at.failure}", fix))
        return found

    return router


def no_shop_routes() -> APIRouter:
    router = APIRouter(prefix="/shop")

    @router.post("/sync")
    async def start() -> None:
        raise HTTPException(
            409,
            "No shop is connected. Set the COUNTERSIGN_SHOPIFY_ or COUNTERSIGN_WOOCOMMERCE_ "
            "settings where the stack runs, and start it again.",
        )

    @router.get("/check")
    async def check() -> list[Finding]:
        return []

    return router
