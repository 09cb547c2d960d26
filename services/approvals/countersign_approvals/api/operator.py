"""The routes for the command line."""

from fastapi import APIRouter
from pydantic import BaseModel

from countersign_approvals import reviewers
from countersign_approvals.api.results import accepted
from countersign_approvals.reviewers import Credentials, Name, ReviewerStatus
from countersign_contracts.refunds import Role
from countersign_runtime.store.database import Database

OPERATOR = "cli:operator"


class Named(BaseModel):
    name: Name


class NewReviewer(Named):
    role: Role


def operator_routes(database: Database, *, demo_mode: bool) -> APIRouter:
    router = APIRouter()

    @router.get("/reviewers")
    async def list_reviewers() -> list[ReviewerStatus]:
        async with database.reading() as db:
            return await reviewers.everyone(db)

    @router.post("/reviewers")
    async def add_reviewer(new: NewReviewer) -> Credentials:
        async with database.transaction() as work:
            return accepted(await reviewers.add(work.db, new.name, new.role, by=OPERATOR))

    @router.post("/reviewers/reset")
    async def reset_reviewer(who: Named) -> Credentials:
        async with database.transaction() as work:
            return accepted(await reviewers.reset(work.db, who.name, by=OPERATOR))

    @router.post("/reviewers/disable", status_code=204)
    async def disable_reviewer(who: Named) -> None:
        async with database.transaction() as work:
            accepted(await reviewers.disable(work.db, who.name, by=OPERATOR))

    if demo_mode:

        @router.post("/demo/login")
        async def renew_demo_login() -> Credentials:
            async with database.transaction() as work:
                return await reviewers.renew_demo_login(work.db)

    return router
