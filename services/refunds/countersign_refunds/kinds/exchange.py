"""Delivered goods swapped for another variant, or replaced with the same."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from countersign_contracts.language import N_, _, pgettext
from countersign_contracts.requests import Reason
from countersign_refunds.kinds import goods, swapping
from countersign_refunds.kinds.kind import (
    Assessment,
    Case,
    Declined,
    Kind,
    NeedsPerson,
    Offer,
    Refusal,
)
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.orders.phrases import PROBLEMS, day, listed

_DEED = N_("exchange {item} for {variant}")


def _assess(case: Case) -> Assessment:
    rule = goods.claim_rule(case) if case.request.reason.is_claim else _rule(case)
    if isinstance(rule, Declined | NeedsPerson):
        return rule
    if not case.order.paid_minor and case.order.unpaid_minor:
        return NeedsPerson.PARTLY_PAID
    swaps = swapping.swaps_in(case)
    if not isinstance(swaps, list):
        return swaps
    returns, goes_back = case.policy.returns, case.request.reason is not Reason.NOT_RECEIVED
    instructions = returns.instructions if returns and goes_back else ""
    return replace(swapping.entitlement(case, swaps, rule, _DEED), instructions=instructions)


def _rule(case: Case) -> str | Refusal:
    order, exchanges, status = case.order, case.policy.exchanges, case.purchase.status
    if status not in (Status.SHIPPED, Status.DELIVERED):
        text = _("{order} has nothing delivered to exchange.")
        return Declined("not_delivered", text.format(order=order.id))
    if case.request.reason is Reason.EXCEPTION:
        return "An exception to the policy"
    if exchanges is None:
        return NeedsPerson.NO_POLICY
    if not goods.may_have_arrived(order):
        text = _("{order} can be exchanged once it is delivered.")
        return Declined("not_yet_delivered", text.format(order=order.id))
    ended = goods.window_ended(case, exchanges.window_days)
    if isinstance(ended, date):
        text = _("Sorry, the {days}-day window for exchanging {order} ended on {date}.").format(
            days=exchanges.window_days, order=order.id, date=day(ended)
        )
        return Declined(goods.WINDOW_CLOSED, text)
    lines = (order.lines_by_id[id] for id in case.wanted)
    if bars := [bar for line in lines if (bar := goods.bar_on(line, case.policy.returns))]:
        text = _("Sorry, I can't exchange that: {reasons}.")
        return Declined(bars[0].bar, text.format(reasons=listed(bar.text for bar in bars)))
    return ended or f"Exchanged within {exchanges.window_days} days of delivery"


def _offers(_order: Order) -> Iterator[Offer]:
    yield Offer(pgettext("to do", "Exchange"), takes=("lines", "variants"))
    for reason in PROBLEMS:
        yield Offer(_("Replace"), reason, takes=("lines",))


KIND = Kind("exchange", _assess, _offers, partial(swapping.as_asked, _DEED), needs={"lines"})
