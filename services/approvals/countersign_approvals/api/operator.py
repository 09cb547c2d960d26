"""The routes for the command line."""

from typing import Any

from fastapi import APIRouter

from countersign_approvals.api.insight import Days
from countersign_approvals.figures.stats import Figures
from countersign_approvals.payouts import controls
from countersign_approvals.payouts.controls import Controls, ControlsChange
from countersign_approvals.queue import notes
from countersign_approvals.staff import reviewers
from countersign_approvals.staff.reviewers import Credentials
from countersign_approvals.unit_of_work import OPERATOR, Store
from countersign_contracts.base import Email, Strict


class Customer(Strict):
    email: Email


def operator_routes(store: Store, figures: Figures, *, demo_mode: bool) -> APIRouter:
    router = APIRouter()

    @router.patch("/payout-controls")
    async def change_controls(wanted: ControlsChange) -> Controls:
        async with store.transaction() as work:
            return await controls.change(work, wanted, by=OPERATOR)

    @router.get("/stats")
    async def read_stats(days: Days = 30) -> dict[str, Any]:
        return await figures.stats(days)

    @router.post("/notes/erase", status_code=204)
    async def erase_notes(customer: Customer) -> None:
        async with store.transaction() as work:
            await notes.erase_about(work, customer.email)

    if demo_mode:

        @router.post("/demo/login")
        async def renew_demo_login() -> Credentials:
            async with store.transaction() as work:
                return await reviewers.renew_demo_login(work.db)

    return router
