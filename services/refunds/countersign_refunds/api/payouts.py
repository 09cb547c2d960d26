from typing import Any

from fastapi import APIRouter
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
