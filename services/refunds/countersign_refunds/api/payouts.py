"""The operator's view of payouts, and the hold that follows a restored backup."""

from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter, HTTPException
from sqlalchemy import select

from countersign_refunds.payouts import controls
from countersign_refunds.payouts.provider import Provider
from countersign_refunds.store.tables import payouts, requests
from countersign_runtime.store.database import Database

PAGE = 1000


def payout_routes(
    database: Database, providers: Sequence[Provider], resume_held: Callable[[], None]
) -> APIRouter:
    router = APIRouter(prefix="/payouts")

    @router.get("")
    async def list_payouts(after: int = 0) -> list[dict[str, Any]]:
        """Oldest first. Pass the last `position` as `after` until nothing comes back."""
        query = (
            select(payouts, requests.c.kind, requests.c.summary)
            .outerjoin(requests, requests.c.approval_id == payouts.c.approval_id)
            .where(payouts.c.position > after)
            .order_by(payouts.c.position)
        )
        async with database.reading() as db:
            return [dict(row) for row in (await db.execute(query.limit(PAGE))).mappings()]

    @router.post("/restored", status_code=204)
    async def hold() -> None:
        """A restored backup has forgotten what was paid since."""
        async with database.transaction() as work:
            await controls.set_restored(work.db, True)

    @router.post("/reconcile")
    async def reconcile(checked: bool = False) -> dict[str, Any]:
        """`checked` says that a person has compared the rest, and ends the hold after a restore."""
        reports = [await provider.reconcile() for provider in providers]
        problems = [problem for report in reports for problem in report.problems]
        if checked and problems:
            raise HTTPException(409, " ".join(["Payouts stay held.", *problems]))
        async with database.transaction() as work:
            if checked:
                await controls.set_restored(work.db, False)
            restored = (await controls.current(work.db)).restored
        resume_held()
        return {
            "refunds_seen": sum(report.refunds_seen for report in reports),
            "disputes_seen": sum(report.disputes_seen for report in reports),
            "problems": problems,
            "held_after_restore": restored,
        }

    return router
