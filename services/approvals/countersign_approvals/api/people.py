from fastapi import APIRouter, HTTPException

from countersign_approvals.api.access import Admin
from countersign_approvals.api.results import accepted
from countersign_approvals.staff import reviewers
from countersign_approvals.staff.reviewers import Credentials, Name, ReviewerStatus
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict
from countersign_contracts.refunds import Role


class Named(Strict):
    name: Name


class NewReviewer(Named):
    role: Role


def people_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/reviewers", tags=["reviewers"])

    @router.get("")
    async def list_reviewers(_: Admin) -> list[ReviewerStatus]:
        async with store.reading() as db:
            return await reviewers.everyone(db)

    @router.post("")
    async def add_reviewer(new: NewReviewer, admin: Admin) -> Credentials:
        async with store.transaction() as work:
            # Whoever the demo login adds must not outlive demo mode either.
            return accepted(
                await reviewers.add(work, new.name, new.role, by=admin.name, demo=admin.demo)
            )

    @router.post("/disable", status_code=204)
    async def disable_reviewer(who: Named, admin: Admin) -> None:
        if who.name == admin.name:
            raise HTTPException(422, "You cannot disable yourself.")
        async with store.transaction() as work:
            accepted(await reviewers.disable(work, who.name, by=admin.name))

    return router
