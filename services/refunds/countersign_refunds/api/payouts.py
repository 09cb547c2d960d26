from typing import Any

from fastapi import APIRouter, HTTPException
from sqlalchemy import select

from countersign_refunds.store.tables import payouts
from countersign_runtime.store.database import Database

PAGE = 1000


def payout_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/payouts")

    @router.get("")
    async def list_payouts(after: int = 0) -> list[dict[str, Any]]:
        """Oldest first. Pass the last `position` as `after` until nothing comes back."""
        query = select(payouts).where(payouts.c.position > after).order_by(payouts.c.position)
        async with database.reading() as db:
            return [dict(row) for row in (await db.execute(query.limit(PAGE))).mappings()]

    return router


def routes_without_stripe() -> APIRouter:
    router = APIRouter(prefix="/payouts")

    @router.post("/reconcile")
    async def reconcile() -> None:
        raise HTTPException(
            409, "There is nothing to reconcile without COUNTERSIGN_STRIPE_API_KEY."
        )

    return router
