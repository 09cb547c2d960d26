"""A new kind is a module that defines a `Kind`, and a row here."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from countersign_contracts.language import ENGLISH, in_each_language
from countersign_contracts.refunds import Wording
from countersign_contracts.requests import Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.kinds import (
    address_change,
    exchange,
    item_change,
    refund,
    reschedule,
    subscription_cancel,
)
from countersign_refunds.kinds.kind import Assessment, Case, Entitlement, NeedsPerson
from countersign_refunds.policy.policy import Policy

KINDS = {
    kind.name: kind
    for kind in (
        refund.KIND,
        exchange.KIND,
        item_change.KIND,
        address_change.KIND,
        reschedule.KIND,
        subscription_cancel.KIND,
    )
}


def assess(
    policy: Policy,
    purchase: Purchase,
    request: Request,
    at: datetime,
    rounded_after: Sequence[OpenedRequest] | None = None,
) -> Assessment:
    """Its texts are in the language being spoken."""
    if request.terms.units.keys() - purchase.order.lines_by_id.keys():
        return NeedsPerson.ORDER_CHANGED
    earlier = purchase.standing if rounded_after is None else rounded_after
    return KINDS[request.kind].rule(Case(policy, purchase, request, at, earlier))


def assess_for_the_record(
    policy: Policy, purchase: Purchase, request: Request, at: datetime
) -> Assessment:
    """In English, for staff, with what the customer will be told later in every language."""
    verdicts = in_each_language(lambda: assess(policy, purchase, request, at))
    english = verdicts.pop(ENGLISH)
    if not isinstance(english, Entitlement):
        return english
    translations = {code: Wording.model_validate(vars(each)) for code, each in verdicts.items()}
    return replace(english, translations=translations)
