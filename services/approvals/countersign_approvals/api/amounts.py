from fastapi import APIRouter

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import accepted
from countersign_approvals.approvals.decision import typed_amount
from countersign_contracts.base import Frozen, Strict, Text
from countersign_contracts.money import Currency, format_money


class TypedAmount(Strict):
    currency: Currency
    amount_major: Text


class Reading(Frozen):
    amount_minor: int
    text: str


def amount_routes() -> APIRouter:
    router = APIRouter(tags=["lookups"])

    @router.post("/v1/amounts")
    async def read_back(typed: TypedAmount, _: SignedIn) -> Reading:
        """How any `amount_major` is read. It changes nothing."""
        minor = accepted(typed_amount(None, typed.amount_major, typed.currency))
        return Reading(amount_minor=minor, text=format_money(minor, typed.currency))

    return router
