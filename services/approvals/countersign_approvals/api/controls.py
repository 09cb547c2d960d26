from fastapi import APIRouter, HTTPException

from countersign_approvals import controls
from countersign_approvals.api.access import SignedIn
from countersign_approvals.controls import Controls, ControlsChange
from countersign_approvals.work import Store
from countersign_contracts.refunds import Role


def control_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/payout-controls", tags=["payouts"])

    @router.get("")
    async def read_controls(_: SignedIn) -> Controls:
        async with store.reading() as db:
            return await controls.current(db)

    @router.patch("")
    async def change_controls(wanted: ControlsChange, reviewer: SignedIn) -> Controls:
        """Pauses or resumes payouts, or sets daily caps. What is left out stays as it is."""
        if not reviewer.role.covers(Role.ADMIN):
            raise HTTPException(403, "Only an admin can pause payouts or change a cap.")
        async with store.transaction() as work:
            return await controls.change(work, wanted, by=reviewer.name)

    return router
