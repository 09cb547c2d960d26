from fastapi import APIRouter, HTTPException

from countersign_approvals.api.access import Admin, SignedIn
from countersign_approvals.api.results import accepted
from countersign_approvals.approvals.decision import typed_amount
from countersign_approvals.payouts import controls
from countersign_approvals.payouts.controls import Controls, ControlsChange
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict, Text
from countersign_contracts.money import Currency


class TypedCap(Strict):
    currency: Currency
    amount_major: Text | None = None


def control_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/payout-controls", tags=["payouts"])

    @router.get("")
    async def read_controls(_: SignedIn) -> Controls:
        async with store.reading() as db:
            return await controls.current(db)

    @router.patch("")
    async def change_controls(wanted: ControlsChange, admin: Admin) -> Controls:
        """Pauses or resumes payouts, or sets daily caps. What is left out stays as it is."""
        async with store.transaction() as work:
            return await controls.change(work, wanted, by=admin.name)

    @router.post("/cap")
    async def set_cap(cap: TypedCap, admin: Admin) -> Controls:
        """The same for one cap, written as people write it. No amount lifts the cap."""
        typed = cap.amount_major
        minor = accepted(typed_amount(None, typed, cap.currency)) if typed else None
        if minor == 0:
            raise HTTPException(422, "A cap is more than zero. To pay nothing, pause payouts.")
        return await change_controls(ControlsChange(daily_caps={cap.currency: minor}), admin)

    return router
