"""The routes for the command line."""

from typing import Any

from fastapi import APIRouter

from countersign_approvals.api.insight import Days
from countersign_approvals.api.people import Named, NewReviewer
from countersign_approvals.api.results import accepted
from countersign_approvals.figures.stats import Figures
from countersign_approvals.payouts import controls
from countersign_approvals.payouts.controls import Controls, ControlsChange
from countersign_approvals.staff import reviewers
from countersign_approvals.staff.reviewers import Credentials, ReviewerStatus
from countersign_approvals.unit_of_work import OPERATOR, Store


def operator_routes(store: Store, figures: Figures, *, demo_mode: bool) -> APIRouter:
    router = APIRouter()

    @router.get("/reviewers")
    async def list_reviewers() -> list[ReviewerStatus]:
        async with store.reading() as db:
            return await reviewers.everyone(db)

    @router.post("/reviewers")
    async def add_reviewer(new: NewReviewer) -> Credentials:
        async with store.transaction() as work:
            return accepted(await reviewers.add(work, new.name, new.role, by=OPERATOR))

    @router.post("/reviewers/reset")
    async def reset_reviewer(who: Named) -> Credentials:
        async with store.transaction() as work:
            return accepted(await reviewers.reset(work, who.name, by=OPERATOR))

    @router.post("/reviewers/disable", status_code=204)
    async def disable_reviewer(who: Named) -> None:
        async with store.transaction() as work:
            accepted(await reviewers.disable(work, who.name, by=OPERATOR))

    @router.patch("/payout-controls")
    async def change_controls(wanted: ControlsChange) -> Controls:
        async with store.transaction() as work:
            return await controls.change(work, wanted, by=OPERATOR)

    @router.get("/stats")
    async def read_stats(days: Days = 30) -> dict[str, Any]:
        return await figures.stats(days)

    if demo_mode:

        @router.post("/demo/login")
        async def renew_demo_login() -> Credentials:
            async with store.transaction() as work:
                return await reviewers.renew_demo_login(work.db)

    return router
