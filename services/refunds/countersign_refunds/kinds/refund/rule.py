"""Which of the lines that are asked for the policy refunds."""

from collections.abc import Set

from countersign_contracts.language import _, ngettext
from countersign_contracts.money import format_money
from countersign_contracts.refunds import BreakdownLine
from countersign_contracts.requests import Method, Reason, Terms
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.request import Grant, Units
from countersign_refunds.kinds import goods
from countersign_refunds.kinds.kind import (
    Assessment,
    Case,
    Declined,
    Entitlement,
    NeedsPerson,
    Refusal,
)
from countersign_refunds.kinds.refund import wording
from countersign_refunds.kinds.refund.allowance import Allowance, allowance_for
from countersign_refunds.kinds.refund.pricing import price
from countersign_refunds.kinds.refund.wording import Bar, declined
from countersign_refunds.orders.phrases import items


def assess_refund(case: Case) -> Assessment:
    """For the units that are asked for, or for as many of them as remain."""
    if obstacle := _obstacle(case):
        return obstacle
    if case.request.reason is Reason.GOODWILL:
        return _goodwill(case)
    purchase, order, available = case.purchase, case.order, case.available
    units = {id: min(count, available[id]) for id, count in case.wanted.items() if id in available}
    if not units:
        swapped = case.wanted.keys() & purchase.unrefunded.keys() & purchase.swapped.keys()
        return NeedsPerson.EXCHANGED if swapped else _nothing_left(case, case.wanted.keys())
    allowance = allowance_for(case)
    if not isinstance(allowance, Allowance):
        return allowance
    left_out = {id: allowance.barred[id] for id in units if id in allowance.barred}
    eligible = {id: count for id, count in units.items() if id not in left_out}
    if not eligible:
        return wording.lines_declined(left_out, order)
    # Money that belongs to no item can be set only against all of them.
    if eligible != purchase.unrefunded and not case.request.reason.is_staff_only:
        if purchase.unexplained_minor:
            return NeedsPerson.UNEXPLAINED_REFUND
        if order.unpaid_minor:
            return NeedsPerson.PARTLY_PAID
    taken = [id for id in case.wanted if id not in units]
    if units == available and (allowance.cancels or not case.request.terms.lines):
        taken += [id for id in purchase.unrefunded if id in purchase.swapped and id not in units]
    left_out |= {id: wording.line_taken(order.lines_by_id[id]) for id in taken}
    return _entitlement(case, eligible, allowance, left_out)


def _obstacle(case: Case) -> Refusal | None:
    """What stands against any refund of the order."""
    purchase, returns = case.purchase, case.policy.returns
    if (doubt := goods.doubt_about(purchase)) and goods.is_stopped_by(case, doubt):
        return doubt
    if case.order.paid_minor == 0:
        return declined(Bar.NOTHING_PAID, case.order)
    if purchase.balance_minor <= 0:
        return _nothing_left(case, case.order.lines_by_id.keys())
    wants_credit = case.request.terms.method is Method.STORE_CREDIT
    may_have_credit = case.request.reason.is_staff_only or (returns and returns.store_credit)
    if wants_credit and not may_have_credit:
        return declined(Bar.NO_STORE_CREDIT, case.order)
    return None


def _nothing_left(case: Case, line_ids: Set[str]) -> Declined:
    for other in case.purchase.standing:
        if not other.is_done and line_ids & other.grant.units.keys():
            text = _("That is already part of the {request}, which is not finished yet.")
            return Declined(Bar.ALREADY_REFUNDED, text.format(request=other.described))
    return declined(Bar.ALREADY_REFUNDED, case.order)


def _goodwill(case: Case) -> Entitlement | Declined:
    order, left, amount = (
        case.order,
        case.purchase.balance_minor,
        case.request.terms.amount_minor or 0,
    )
    if amount > left:
        most = format_money(left, order.currency)
        text = _("Only {amount} of {order} is left to refund.")
        return Declined("more_than_is_left", text.format(amount=most, order=order.id))
    terms = Terms(method=case.request.terms.method or Method.ORIGINAL, amount_minor=amount)
    return Entitlement(
        rule=_with_cautions("Goodwill: the customer keeps everything", case),
        summary=wording.summary(order, terms, amount, cancels=False),
        terms=terms,
        amount_minor=amount,
        breakdown=(BreakdownLine(label="Goodwill", amount_minor=amount),),
    )


def _entitlement(
    case: Case, units: Units, allowance: Allowance, left_out: dict[str, Declined]
) -> Entitlement | Declined:
    order = case.order
    priced = price(case, units, allowance)
    if priced.amount_minor == 0:
        why = Bar.ALREADY_REFUNDED if priced.grant.deducted_minor else Bar.NOTHING_PAID
        return declined(Bar.FEES_TAKE_ALL if priced.fees_minor else why, order)
    named = (
        BreakdownLine(
            label=order.lines_by_id[id].name,
            amount_minor=0,
            note=f"left out: {why.bar.replace('_', ' ')}",
        )
        for id, why in left_out.items()
    )
    terms = Terms(lines=order.listing(units), method=case.request.terms.method or Method.ORIGINAL)
    return Entitlement(
        rule=_with_cautions(allowance.rule, case),
        summary=wording.summary(order, terms, priced.amount_minor, cancels=allowance.cancels),
        terms=terms,
        amount_minor=priced.amount_minor,
        breakdown=(*priced.lines, *named, *priced.adjustments),
        grant=priced.grant,
        explanation=wording.explanation(
            order,
            allowance.percent,
            priced.grant,
            priced.fees_minor,
            left_out,
            is_capped=priced.is_capped,
        ),
        instructions=_instructions(case, allowance, terms, priced.grant),
    )


def _with_cautions(rule: str, case: Case) -> str:
    """Staff overrule what would otherwise go to a person, so whoever decides must see it."""
    warnings = cautions(case.purchase) if case.request.reason.is_staff_only else []
    return " ".join([f"{rule}.", *warnings]) if warnings else rule


def _instructions(case: Case, allowance: Allowance, terms: Terms, grant: Grant) -> str:
    if grant.cancels:
        return _("That cancels {items}.").format(items=items(terms.lines))
    if (returns := case.policy.returns) is None or not allowance.lines:
        return ""
    days = returns.receive_within_days
    wait = ngettext(
        "We refund it once the goods reach us, which must be within {days} day.",
        "We refund it once the goods reach us, which must be within {days} days.",
        days,
    ).format(days=days)
    return "\n\n".join(filter(None, [returns.instructions, wait if grant.awaits_return else ""]))
