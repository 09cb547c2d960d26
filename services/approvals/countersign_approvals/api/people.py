from fastapi import APIRouter, HTTPException
from pydantic import StrictBool

from countersign_approvals.api.access import Admin
from countersign_approvals.api.results import accepted
from countersign_approvals.staff import managing, reviewers
from countersign_approvals.staff.managing import Change
from countersign_approvals.staff.reviewers import Credentials, Name, ReviewerStatus
from countersign_approvals.staff.second_factor import Requirement
from countersign_approvals.unit_of_work import OPERATOR, Store
from countersign_contracts.base import Strict
from countersign_contracts.refunds import Role


class Named(Strict):
    name: Name


class NewReviewer(Named):
    role: Role


class NamedChange(Named, Change):
    pass


class SignInRules(Strict):
    second_factor_required: StrictBool


def people_routes(store: Store, requirement: Requirement) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["reviewers"])

    @router.get("/reviewers")
    async def list_reviewers(_: Admin) -> list[ReviewerStatus]:
        async with store.reading() as db:
            return await reviewers.everyone(db)

    @router.post("/reviewers")
    async def add_reviewer(new: NewReviewer, admin: Admin) -> Credentials:
        async with store.transaction() as work:
            # Whoever the demo login adds must not outlive demo mode either.
            return accepted(
                await reviewers.add(work, new.name, new.role, by=admin.name, demo=admin.demo)
            )

    @router.patch("/reviewers/{name}")
    async def change_reviewer(name: Name, wanted: Change, admin: Admin) -> ReviewerStatus:
        async with store.transaction() as work:
            return accepted(
                await managing.change(work, name, wanted, by=admin.name, demo=admin.demo)
            )

    @router.post("/reviewers/disable", status_code=204)
    async def disable_reviewer(who: Named, admin: Admin) -> None:
        await change_reviewer(who.name, Change(enabled=False), admin)

    @router.post("/reviewers/reset")
    async def reset_reviewer(who: Named, admin: Admin) -> Credentials:
        async with store.transaction() as work:
            return accepted(await managing.reset(work, who.name, by=admin.name, demo=admin.demo))

    @router.get("/sign-in-rules")
    async def read_sign_in_rules(_: Admin) -> SignInRules:
        async with store.reading() as db:
            return SignInRules(second_factor_required=await requirement.is_on(db))

    @router.put("/sign-in-rules")
    async def choose_sign_in_rules(wanted: SignInRules, admin: Admin) -> SignInRules:
        if admin.demo:
            raise HTTPException(
                403,
                "This would bind real staff, and outlast the demo. Sign in as an admin "
                "from `countersign reviewers add NAME --role admin`.",
            )
        async with store.transaction() as work:
            accepted(await requirement.choose(work, wanted.second_factor_required, by=admin.name))
        return wanted

    return router


def operator_people_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/reviewers")

    @router.get("")
    async def list_reviewers() -> list[ReviewerStatus]:
        async with store.reading() as db:
            return await reviewers.everyone(db)

    @router.post("")
    async def add_reviewer(new: NewReviewer) -> Credentials:
        async with store.transaction() as work:
            return accepted(await reviewers.add(work, new.name, new.role, by=OPERATOR))

    @router.patch("")
    async def change_reviewer(wanted: NamedChange) -> ReviewerStatus:
        async with store.transaction() as work:
            return accepted(await managing.change(work, wanted.name, wanted, by=OPERATOR))

    @router.post("/disable", status_code=204)
    async def disable_reviewer(who: Named) -> None:
        await change_reviewer(NamedChange(name=who.name, enabled=False))

    @router.post("/reset")
    async def reset_reviewer(who: Named) -> Credentials:
        async with store.transaction() as work:
            return accepted(await managing.reset(work, who.name, by=OPERATOR))

    return router
