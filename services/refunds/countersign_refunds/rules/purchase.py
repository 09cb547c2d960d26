"""An order together with everything that has been asked of it here."""

from collections import Counter
from enum import StrEnum
from functools import cached_property
from uuid import UUID

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_refunds.rules.order import Order, Status

Units = dict[str, int]
"""A number of units for each of an order's line keys."""


class Grant(Frozen):
    """What one request takes from an order, so that later ones share out only what is left."""

    units: Units
    values: dict[str, int]
    """What was paid for those units, by line key."""
    shipping_minor: int = 0
    deducted_minor: int = 0
    """The part of the money returned elsewhere that this request has been reduced by."""
    cancels: bool = False


class RequestState(StrEnum):
    PENDING = "pending"
    WITHDRAWING = "withdrawing"
    APPROVED = "approved"
    PAID = "paid"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    FAILED = "failed"


UNDECIDED = {RequestState.PENDING, RequestState.WITHDRAWING}
GRANTED = {RequestState.APPROVED, RequestState.PAID}


class Request(Frozen):
    approval_id: UUID
    conversation_id: UUID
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


class Purchase(Frozen):
    order: Order
    requests: tuple[Request, ...] = ()
    """Oldest first."""
    disputed: bool = False
    refunded_in_export_minor: int = 0
    """An export's total of refunds, less the payouts that had been made here when it came."""
    refunded_at_provider_minor: int = 0
    """Refunds that the payment provider has, and that were not made here."""

    @cached_property
    def claims(self) -> tuple[Request, ...]:
        """The requests that hold their units: all but the rejected, withdrawn, expired, failed."""
        return tuple(request for request in self.requests if request.state in UNDECIDED | GRANTED)

    @property
    def undecided(self) -> list[Request]:
        return [request for request in self.requests if request.state in UNDECIDED]

    @cached_property
    def claimed(self) -> Counter[str]:
        return sum((Counter(claim.grant.units) for claim in self.claims), Counter())

    @cached_property
    def remaining(self) -> Units:
        lines = self.order.keyed_lines
        left = {key: line.quantity - self.claimed[key] for key, line in lines.items()}
        return {key: units for key, units in left.items() if units > 0}

    @property
    def refunded_elsewhere_minor(self) -> int:
        """The shop and the provider report the same refunds, so the figures are never added."""
        return max(
            self.order.refunded_minor,
            self.refunded_in_export_minor,
            self.refunded_at_provider_minor,
        )

    @property
    def balance_minor(self) -> int:
        """What was paid, less all that has been returned or is reserved to be."""
        reserved = sum(claim.owed_minor for claim in self.claims)
        return self.order.paid_minor - self.refunded_elsewhere_minor - reserved

    @property
    def status(self) -> Status:
        """Derived from our own records, so that no import can undo a cancellation made here."""
        cancelled = Counter[str]()
        for claim in self.claims:
            if claim.grant.cancels and claim.state in GRANTED:
                cancelled.update(claim.grant.units)
        whole = all(cancelled[key] >= line.quantity for key, line in self.order.keyed_lines.items())
        return Status.CANCELLED if whole else self.order.status

    @property
    def contradicts_claims(self) -> bool:
        """An import has since renamed or removed what was refunded, or changed the currency."""
        lines = self.order.keyed_lines
        return any(claim.currency != self.order.currency for claim in self.claims) or any(
            key not in lines or units > lines[key].quantity for key, units in self.claimed.items()
        )
