"""The routes for the command line."""

from fastapi import APIRouter
from pydantic import BaseModel

from countersign_approvals import controls, reviewers
from countersign_approvals.api.results import accepted
from countersign_approvals.controls import Controls, ControlsChange
from countersign_approvals.reviewers import Credentials, Name, ReviewerStatus
from countersign_approvals.work import Store
from countersign_contracts.refunds import Role

OPERATOR = "cli:operator"


class Named(BaseModel):
    name: Name


class NewReviewer(Named):
    role: Role


def operator_routes(store: Store, *, demo_mode: bool) -> APIRouter:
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

    if demo_mode:

        @router.post("/demo/login")
        async def renew_demo_login() -> Credentials:
            async with store.transaction() as work:
                return await reviewers.renew_demo_login(work.db)

    return router
