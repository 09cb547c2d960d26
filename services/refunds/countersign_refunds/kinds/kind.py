"""What a kind of request is, what its rule is given, and what the rule can answer."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Self

from countersign_contracts.language import N_, _
from countersign_contracts.refunds import BreakdownLine, Translations, Wording
from countersign_contracts.requests import Reason, Request, Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Grant, OpenedRequest, Units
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

    @cached_property
    def available(self) -> Units:
        """An exception can also take goods that the customer got in a swap."""
        is_exception = self.request.reason is Reason.EXCEPTION
        return self.purchase.remaining_or_swapped if is_exception else self.purchase.remaining

    def swapped_before(self, line_id: str) -> int:
        """How many of the units that are wanted can only be ones that came in a swap."""
        taken = min(self.wanted.get(line_id, 0), self.available.get(line_id, 0))
        return max(0, taken - self.purchase.remaining.get(line_id, 0))

    @cached_property
    def wanted(self) -> Units:
        """Naming no line means all that is left."""
        return self.request.terms.units or self.available or Terms(lines=self.order.listing()).units


@dataclass(frozen=True)
class Entitlement:
    rule: str
    """For the reviewer."""
    summary: str
    """What will be done, as an infinitive phrase: it follows "I've asked our team to"."""
    terms: Terms
    """As far as they are allowed, with every line listed."""
    amount_minor: int = 0
    due_minor: int = 0
    breakdown: tuple[BreakdownLine, ...] = ()
    grant: Grant = field(default_factory=Grant)
    explanation: str = ""
    """For the customer, where the result is not simply what they asked for."""
    instructions: str = ""
    """For the customer, once it is approved."""
    translations: Translations = field(default_factory=dict)
    """Only of one that was assessed for the record."""

    def with_goods_back(self) -> Self:
        grant = self.grant.model_copy(update={"awaits_return": False, "came_back": True})
        summaries = {code: Wording(summary=t.summary) for code, t in self.translations.items()}
        return replace(self, grant=grant, instructions="", translations=summaries)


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
    EXCHANGED = "already_exchanged"
    NOT_IN_CATALOG = "not_in_catalog"


_WHY_A_PERSON = {
    NeedsPerson.COMPLETED_WORK: N_(
        "{order} has taken place, so a refund is for our team to judge."
    ),
    NeedsPerson.SUBSCRIPTION: N_(
        "{order} is a subscription, and our team handles its refunds personally."
    ),
    NeedsPerson.DISPUTED_PAYMENT: N_("The payment for {order} is disputed with the bank."),
    NeedsPerson.FAILED_PAYOUT: N_("{order} is cancelled, but its refund did not go through."),
    NeedsPerson.NO_POLICY: N_("Our written policy does not cover that for {order}."),
    NeedsPerson.MISSING_DATE: N_("I don't have the date that I need to work that out for {order}."),
    NeedsPerson.ORDER_CHANGED: N_("{order} has changed since an earlier request."),
    NeedsPerson.DOES_NOT_ADD_UP: N_("I can't work that out for {order} myself."),
    NeedsPerson.PARTLY_PAID: N_("{order} is not fully paid, so I can't work that out myself."),
    NeedsPerson.UNEXPLAINED_REFUND: N_(
        "{order} has an earlier refund, and I can't tell what it was for."
    ),
    NeedsPerson.REFUND_IN_DOUBT: N_("{order} has an earlier refund that our team needs to check."),
    NeedsPerson.EXCHANGED: N_("That item of {order} has already been exchanged."),
    NeedsPerson.NOT_IN_CATALOG: N_("I can't see what that item of {order} could be swapped for."),
}


Refusal = Declined | NeedsPerson
Assessment = Entitlement | Refusal


@dataclass(frozen=True)
class Offer:
    """A button, which an order shows if the kind's rule would allow it."""

    action: str
    reason: Reason = Reason.CHANGED_MIND
    takes: tuple[str, ...] = ()
    """The parts of its form: lines, variants, address, starts_at."""


@dataclass(frozen=True)
class Kind:
    name: str
    rule: Callable[[Case], Assessment]
    """To see whether an offer applies, it is also tried without an address or a time."""
    offers: Callable[[Order], Iterable[Offer]]
    as_asked: Callable[[Case], str]
    """All its terms, in words that follow "Please". A person who takes it over reads these."""
    needs: Set[str] = frozenset()
    """Of the fields of `Terms`."""
    may_have: Set[str] = frozenset()
    takes_claims: bool = True


def why_a_person(reason: NeedsPerson, order: Order) -> str:
    return _(_WHY_A_PERSON[reason]).format(order=order.id)


_DECLINED, _FOR_A_PERSON = "Declined: ", "For a person: "


def verdict_of(assessment: Assessment) -> str:
    if isinstance(assessment, Entitlement):
        return assessment.rule
    if isinstance(assessment, Declined):
        return _DECLINED + assessment.bar.replace("_", " ")
    return _FOR_A_PERSON + assessment.replace("_", " ")


def is_refusal(verdict: str) -> bool:
    return verdict.startswith((_DECLINED, _FOR_A_PERSON))


def is_for_a_person(verdict: str) -> bool:
    return verdict.startswith(_FOR_A_PERSON)
