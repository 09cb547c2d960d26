"""A request that has been opened, and what it takes from its order."""

from enum import StrEnum
from uuid import UUID

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_contracts.refunds import PricedRequest

Units = dict[str, int]
"""A number of units for each of an order's line ids."""


class Grant(Frozen):
    """What one request takes from an order, so that later ones share out only what is left."""

    units: Units = {}
    values: dict[str, int] = {}
    """What was paid for those units, by line id."""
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


class OpenedRequest(PricedRequest):
    approval_id: UUID
    conversation_id: UUID | None = None
    turn_id: UUID | None = None
    replaces: UUID | None = None
    approved_minor: int | None = None
    policy_version: str
    state: RequestState = RequestState.PENDING
    grant: Grant
    asked_at: AwareDatetime

    @property
    def owed_minor(self) -> int:
        return self.approved_minor or self.amount_minor
