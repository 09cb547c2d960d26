"""Which of the lines that are asked for the policy refunds."""

from datetime import UTC, date, datetime, timedelta

from countersign_contracts.refunds import BreakdownLine
from countersign_contracts.requests import Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import RequestState, Units
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Entitlement, NeedsPerson
from countersign_refunds.kinds.refund import wording
from countersign_refunds.kinds.refund.pricing import Allowance, price
from countersign_refunds.kinds.refund.wording import Bar, declined
from countersign_refunds.orders.order import Line, Status
from countersign_refunds.policy.policy import Bookings, Returns


def assess_refund(case: Case) -> Assessment:
    """For the units that are asked for, or for as many of them as remain."""
    purchase, order, wanted = case.purchase, case.order, case.request.terms.units
    if obstacle := _obstacle(purchase):
        return obstacle
    if wanted.keys() - order.lines_by_id.keys():
        return NeedsPerson.ORDER_CHANGED
    remaining = purchase.remaining
    units = {id: min(count, remaining[id]) for id, count in wanted.items() if id in remaining}
    if not units:
        return declined(Bar.ALREADY_REFUNDED, order)
    allowance = _allowance(case)
    if not isinstance(allowance, Allowance):
        return allowance
    returns = None if allowance.cancels else case.policy.returns
    left_out = {
        id: bar for id in units if returns and (bar := _bar(order.lines_by_id[id], returns))
    }
    eligible = {id: count for id, count in units.items() if id not in left_out}
    if not eligible:
        return wording.lines_declined(left_out, order)
    # Money that belongs to no item can be set only against all of them.
    if eligible != purchase.unrefunded and purchase.unexplained_minor:
        return NeedsPerson.UNEXPLAINED_REFUND
    if eligible != purchase.unrefunded and order.unpaid_minor:
        return NeedsPerson.PARTLY_PAID
    left_out |= {id: Bar.ALREADY_REFUNDED for id in wanted if id not in units}
    return _entitlement(case, eligible, allowance, left_out)


def _obstacle(purchase: Purchase) -> Declined | NeedsPerson | None:
    """What stands against any refund of the order."""
    if purchase.disputed:
        return NeedsPerson.DISPUTED_PAYMENT
    if purchase.order.discrepancy:
        return NeedsPerson.DOES_NOT_ADD_UP
    if purchase.order.paid_minor == 0:
        return declined(Bar.NOTHING_PAID, purchase.order)
    if purchase.elsewhere.in_doubt_minor and purchase.remaining:
        return NeedsPerson.REFUND_IN_DOUBT
    if purchase.contradicts_claims and purchase.remaining:
        return NeedsPerson.ORDER_CHANGED
    if purchase.balance_minor <= 0:
        return declined(Bar.ALREADY_REFUNDED, purchase.order)
    return None


def _allowance(case: Case) -> Allowance | Declined | NeedsPerson:
    policy, purchase, order = case.policy, case.purchase, case.order
    match purchase.status:
        case Status.CANCELLED if any(r.state is RequestState.FAILED for r in purchase.requests):
            return NeedsPerson.FAILED_PAYOUT
        case Status.CANCELLED:
            return declined(Bar.ALREADY_CANCELLED, order)
        case Status.COMPLETED:
            return NeedsPerson.COMPLETED_WORK
        case Status.ACTIVE:
            return NeedsPerson.SUBSCRIPTION
        case Status.SCHEDULED if policy.bookings:
            return _for_a_booking(case, policy.bookings)
        case Status.PENDING if policy.returns:
            if not policy.returns.cancel_before_shipping:
                return declined(Bar.NOT_CANCELLABLE, order)
            return Allowance("Cancelled before shipping", cancels=True)
        case Status.SHIPPED if policy.returns and not order.untracked:
            return declined(Bar.NOT_YET_DELIVERED, order)
        case Status.SHIPPED | Status.DELIVERED if policy.returns:
            return _for_a_return(case, policy.returns)
    return NeedsPerson.NO_POLICY


def _for_a_booking(case: Case, bookings: Bookings) -> Allowance | Declined | NeedsPerson:
    if case.order.starts_at is None:
        return NeedsPerson.MISSING_DATE
    # In UTC, because subtracting two times in one zone ignores a clock change between them.
    notice = case.order.starts_at.astimezone(UTC) - case.at.astimezone(UTC)
    paying = [tier for tier in bookings.tiers if tier.percent]
    for tier in paying:
        if notice >= timedelta(hours=tier.hours_before):
            rule = f"Booking cancelled {tier.hours_before} hours or more ahead: {tier.percent}%"
            return Allowance(rule, cancels=True, percent=tier.percent)
    return wording.too_little_notice(case.order, paying[-1].hours_before if paying else None)


def _for_a_return(case: Case, returns: Returns) -> Allowance | Declined | NeedsPerson:
    order, zone = case.order, case.policy.zone
    transit = returns.transit_days if order.untracked and not order.delivered_at else 0

    def last_day(since: datetime) -> date:
        return since.astimezone(zone).date() + timedelta(days=transit + returns.window_days)

    today = case.at.astimezone(zone).date()
    if known := order.delivered_at or (order.shipped_at if order.untracked else None):
        if today > last_day(known):
            return wording.window_closed(order, returns.window_days, last_day(known))
    # An earlier date can show that the window is open, but not that it is closed.
    elif not (earlier := order.shipped_at or order.placed_at) or today > last_day(earlier):
        return NeedsPerson.MISSING_DATE
    rule = f"Returned within {returns.window_days} days of delivery"
    if order.status is Status.SHIPPED:
        rule += f", which the shop does not report: {transit} days allowed for transit"
    return Allowance(
        rule,
        cancels=False,
        shares_shipping=returns.refund_shipping,
        excludes_categories=bool(returns.excluded_categories),
    )


def _bar(line: Line, returns: Returns) -> Bar | None:
    if line.final_sale:
        return Bar.FINAL_SALE
    if line.category and returns.excludes(line.category):
        return Bar.EXCLUDED_CATEGORY
    return None


def _entitlement(
    case: Case, units: Units, allowance: Allowance, left_out: dict[str, Bar]
) -> Entitlement | Declined:
    order = case.order
    priced = price(case.purchase, units, allowance, case.rounded_after)
    if priced.amount_minor == 0:
        return declined(
            Bar.ALREADY_REFUNDED if priced.grant.deducted_minor else Bar.NOTHING_PAID, order
        )
    named = (
        BreakdownLine(
            label=order.lines_by_id[id].name,
            amount_minor=0,
            note=f"left out: {bar.replace('_', ' ')}",
        )
        for id, bar in left_out.items()
    )
    terms = Terms(lines=order.listing(units))
    return Entitlement(
        rule=allowance.rule,
        summary=wording.summary(order, terms, priced),
        terms=terms,
        amount_minor=priced.amount_minor,
        breakdown=(*priced.lines, *named, *priced.adjustments),
        grant=priced.grant,
        explanation=wording.explanation(order, allowance, priced, left_out),
    )
