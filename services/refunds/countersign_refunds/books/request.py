"""A request that has been opened, and what it takes from its order."""

from enum import StrEnum
from typing import Any, Self
from uuid import UUID

from pydantic import AwareDatetime
from pydantic_core import to_jsonable_python

from countersign_contracts.base import Frozen
from countersign_contracts.refunds import PricedRequest, Role
from countersign_refunds.orders.order import Order

Units = dict[str, int]
"""A number of units for each of an order's line ids."""


class Grant(Frozen):
    """What one request takes from an order, so that later ones share out only what is left."""

    units: Units = {}
    values: dict[str, int] = {}
    """What was paid for those units, by line id."""
    differences: dict[str, int] = {}
    """What a swap for something cheaper gives back, by line id."""
    shipping_minor: int = 0
    tip_minor: int = 0
    deducted_minor: int = 0
    """Returned elsewhere for no known item. Only a request for all that is left allows for it."""
    cancels: bool = False
    awaits_return: bool = False
    came_back: bool = False
    """Its goods arrived for a request that it replaces."""
    frees_when_done: bool = False
    """Its units are then worth what they were, and can be asked for again."""
    rewrote_lines: bool = False
    """The shop has made the swap in the order itself, where its units no longer are."""
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    """The fields of the order that it changes."""

    @classmethod
    def changing(cls, order: Order, **fields: object) -> Self:
        before = order.model_dump(mode="json", include=set(fields))
        return cls(before=before, after=to_jsonable_python(fields))


class RequestState(StrEnum):
    PENDING = "pending"
    WITHDRAWING = "withdrawing"
    APPROVED = "approved"
    PAID = "paid"
    """Or, for a request that is no refund, done."""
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
    narrowed_minor: int | None = None
    """The policy's amount for what is left of it, once some lines have been left out."""
    requested_by: str | None = None
    request_note: str = ""
    required_role: Role | None = None
    """None if it was opened under format 1, which did not count the order's other refunds."""
    policy_version: str
    state: RequestState = RequestState.PENDING
    grant: Grant
    asked_at: AwareDatetime

    @property
    def owed_minor(self) -> int:
        return min(self.approved_minor or self.amount_minor, self.policy_minor)

    @property
    def policy_minor(self) -> int:
        return self.amount_minor if self.narrowed_minor is None else self.narrowed_minor

    @property
    def worth_minor(self) -> int:
        """What it gives away: money, or else goods."""
        return self.owed_minor if self.is_refund else sum(self.grant.values.values())

    @property
    def is_done(self) -> bool:
        return self.state is RequestState.PAID
