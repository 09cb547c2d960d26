"""A request for a refund, and what it takes from its order."""

from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen, derived_id

Units = dict[str, int]
"""A number of units for each of an order's line keys."""


class Grant(Frozen):
    """What one refund takes from an order, so that later ones share out only what is left."""

    units: Units
    values: dict[str, int]
    """What was paid for those units, by line key."""
    shipping_minor: int = 0
    tip_minor: int = 0
    deducted_minor: int = 0
    """Returned elsewhere for no known item. Only a request for all that is left allows for it."""
    cancels: bool = False


class RequestState(StrEnum):
    PENDING = "pending"
    WITHDRAWING = "withdrawing"
    APPROVED = "approved"
    PAID = "paid"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    FAILED = "failed"


UNDECIDED = {RequestState.PENDING, RequestState.WITHDRAWING}
GRANTED = {RequestState.APPROVED, RequestState.PAID}


class Request(Frozen):
    approval_id: UUID
    conversation_id: UUID
    turn_id: UUID
    order_id: str
    currency: str
    amount_minor: int
    approved_minor: int | None = None
    policy_version: str
    state: RequestState = RequestState.PENDING
    grant: Grant
    asked_at: AwareDatetime

    @property
    def owed_minor(self) -> int:
        return self.approved_minor or self.amount_minor

    def asked_again(self, amount_minor: int, grant: Grant) -> Self:
        """A fresh request in its place, which keeps the moment of asking and the policy."""
        return self.model_copy(
            update={
                "approval_id": derived_id(self.approval_id, "replacement"),
                "amount_minor": amount_minor,
                "approved_minor": None,
                "state": RequestState.PENDING,
                "grant": grant,
            }
        )
