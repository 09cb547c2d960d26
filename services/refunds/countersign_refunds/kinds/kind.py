"""What a kind of request is, what its rule is given, and what the rule can answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from countersign_contracts.refunds import BreakdownLine
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Grant, OpenedRequest
from countersign_refunds.orders.order import Order
from countersign_refunds.policy.policy import Policy


@dataclass(frozen=True)
class Case:
    """All that a rule may look at."""

    policy: Policy
    purchase: Purchase
    request: Request
    at: datetime
    """When it was asked."""
    rounded_after: Sequence[OpenedRequest]
    """Parts of a line are rounded as if they followed these."""

    @property
    def order(self) -> Order:
        return self.purchase.order


@dataclass(frozen=True)
class Entitlement:
    rule: str
    """For the reviewer."""
    summary: str
    """What will be done. It follows "I've asked our team to"."""
    terms: Terms
    """As far as they are allowed, with every line listed."""
    amount_minor: int = 0
    breakdown: tuple[BreakdownLine, ...] = ()
    grant: Grant = field(default_factory=Grant)
    explanation: str = ""
    """For the customer, where the result is not simply what they asked for."""


@dataclass(frozen=True)
class Declined:
    bar: str
    text: str = field(default="", compare=False)
    """For the customer."""


class NeedsPerson(StrEnum):
    """Why the policy cannot say."""

    COMPLETED_WORK = "completed_work"
    SUBSCRIPTION = "subscription"
    DISPUTED_PAYMENT = "disputed_payment"
    FAILED_PAYOUT = "failed_payout"
    NO_POLICY = "no_policy"
    MISSING_DATE = "missing_date"
    ORDER_CHANGED = "order_changed"
    DOES_NOT_ADD_UP = "order_does_not_add_up"
    PARTLY_PAID = "partly_paid"
    UNEXPLAINED_REFUND = "unexplained_earlier_refund"
    REFUND_IN_DOUBT = "earlier_refund_in_doubt"


Assessment = Entitlement | Declined | NeedsPerson


@dataclass(frozen=True)
class Kind:
    name: str
    rule: Callable[[Case], Assessment]


def verdict_of(assessment: Assessment) -> str:
    if isinstance(assessment, Entitlement):
        return assessment.rule
    if isinstance(assessment, Declined):
        return f"Declined: {assessment.bar.replace('_', ' ')}"
    return f"For a person: {assessment.replace('_', ' ')}"
