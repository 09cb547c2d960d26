"""An order and a quote, as the gateway and approvals are given them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from countersign_contracts.base import Frozen
from countersign_contracts.language import _
from countersign_contracts.refunds import BreakdownLine, Translations
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.kinds import forms
from countersign_refunds.kinds.kind import Declined, Entitlement, why_a_person
from countersign_refunds.kinds.registry import assess
from countersign_refunds.orders.order import Line
from countersign_refunds.orders.phrases import moment
from countersign_refunds.policy.policy import Policy

_OF_A_REQUEST = {"approval_id", "state", "amount_minor", "approved_minor", "due_minor", "asked_at"}
_OF_A_REQUEST |= {"kind", "reason", "terms"}


class Quote(Frozen):
    verdict: Literal["allowed", "declined", "person", "mistake"]
    text: str
    asked: str = ""
    currency: str
    amount_minor: int = 0
    due_minor: int = 0
    summary: str = ""
    rule: str = ""
    terms: Terms | None = None
    breakdown: tuple[BreakdownLine, ...] = ()
    instructions: str = ""
    awaits_return: bool = False
    translations: Translations = {}


def quote(
    policy: Policy, purchase: Purchase, request: Request, at: datetime, *, by_staff: bool
) -> Quote:
    order = purchase.order
    if mistake := forms.mistake_in(request, order, by_staff=by_staff):
        return Quote(verdict="mistake", text=mistake, currency=order.currency)
    known = {"asked": forms.as_asked(policy, purchase, request, at), "currency": order.currency}
    verdict = assess(policy, purchase, request, at)
    if isinstance(verdict, Entitlement):
        whole = quote_of(verdict, order.currency).model_copy(update=known)
        for_staff = {"rule": "", "breakdown": (), "instructions": ""}
        return whole if by_staff else whole.model_copy(update=for_staff)
    if isinstance(verdict, Declined):
        return Quote.model_validate(known | {"verdict": "declined", "text": verdict.text})
    then = cautions(purchase) if by_staff else [_("It would go to a member of our team.")]
    text = " ".join([why_a_person(verdict, order), *then])
    return Quote.model_validate(known | {"verdict": "person", "text": text})


def quote_of(entitlement: Entitlement, currency: str) -> Quote:
    promise = _("If approved, we will {summary}.").format(summary=entitlement.summary)
    text = f"{promise} {entitlement.explanation}".strip()
    facts = vars(entitlement) | {"awaits_return": entitlement.grant.awaits_return}
    return Quote(verdict="allowed", text=text, currency=currency, **facts)


def order_for_customer(purchase: Purchase, zone: ZoneInfo) -> dict[str, Any]:
    order = purchase.order
    return order.model_dump(exclude={"payments", "discrepancy"}) | {
        "status": purchase.status,
        # A browser has its own names for zones, which would differ from the agent's.
        "starts_in_words": order.starts_at and moment(order.starts_at, zone),
        "lines": [_line(purchase, id, line) for id, line in order.lines_by_id.items()],
        "total_minor": order.total_minor,
        "refunds": _requests(purchase, purchase.known_to_the_customer),
    }


def order_for_staff(purchase: Purchase, zone: ZoneInfo) -> dict[str, Any]:
    order = purchase.order
    return order_for_customer(purchase, zone) | {
        **order.model_dump(include={"payments", "discrepancy"}),
        "refunds": _requests(purchase, purchase.requests),
        "paid_minor": order.paid_minor,
        "refunded_minor": purchase.elsewhere.total_minor,
        "left_minor": max(0, purchase.balance_minor),
        "disputed": purchase.disputed,
        "cautions": cautions(purchase),
    }


def _requests(purchase: Purchase, requests: Iterable[OpenedRequest]) -> list[dict[str, Any]]:
    statuses = {payout.approval_id: payout.status for payout in purchase.payouts}
    return [
        request.model_dump(include=_OF_A_REQUEST)
        | {"summary": request.spoken_summary, "payout_status": statuses.get(request.approval_id)}
        | ({"approved_minor": request.owed_minor} if request.approved_minor else {})
        for request in requests
    ]


def _line(purchase: Purchase, id: str, line: Line) -> dict[str, Any]:
    product = purchase.product_of(line)
    sold_alike = product and product.currency == purchase.order.currency
    return line.model_dump() | {
        "id": id,
        "final_sale": bool(line.final_sale),
        "remaining": purchase.remaining.get(id, 0),
        "swapped": purchase.remaining_or_swapped.get(id, 0) - purchase.remaining.get(id, 0),
        "variants": product.variants if product and sold_alike else (),
    }
