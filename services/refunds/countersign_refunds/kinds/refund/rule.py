"""Applies the policy to one request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum

from countersign_contracts.refunds import BreakdownLine
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Grant, Request, RequestState, Units
from countersign_refunds.kinds.refund.pricing import Allowance, price
from countersign_refunds.orders.order import Line, Order, Status
from countersign_refunds.policy.policy import Bookings, Policy, Returns


class Bar(StrEnum):
    """Why the policy gives nothing for an order, or for one of its lines."""

    ALREADY_REFUNDED = "already_refunded"
    ALREADY_CANCELLED = "already_cancelled"
    NOTHING_PAID = "nothing_paid"
    TOO_LITTLE_NOTICE = "too_little_notice"
    NOT_CANCELLABLE = "not_cancellable"
    NOT_YET_DELIVERED = "not_yet_delivered"
    WINDOW_CLOSED = "window_closed"
    FINAL_SALE = "final_sale"
    EXCLUDED_CATEGORY = "excluded_category"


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


@dataclass(frozen=True)
class Declined:
    bar: Bar
    left_out: dict[str, Bar] = field(default_factory=dict)


@dataclass(frozen=True)
class Entitlement:
    amount_minor: int
    rule: str
    percent: int
    breakdown: tuple[BreakdownLine, ...]
    grant: Grant
    left_out: dict[str, Bar]


Assessment = Entitlement | Declined | NeedsPerson


def assess(
    policy: Policy,
    purchase: Purchase,
    wanted: Units,
    at: datetime,
    rounded_after: Sequence[Request] | None = None,
) -> Assessment:
    """What is owed for the `wanted` units, or for as many of them as remain, if asked `at`.

    Parts of a line are rounded as if they followed `rounded_after`, or else the order's claims.
    """
    if obstacle := _obstacle(purchase):
        return obstacle
    order, remaining = purchase.order, purchase.remaining
    units = {key: min(count, remaining[key]) for key, count in wanted.items() if key in remaining}
    if not units:
        gone = wanted.keys() - order.keyed_lines.keys()
        return NeedsPerson.ORDER_CHANGED if gone else Declined(Bar.ALREADY_REFUNDED)
    allowance = _allowance(policy, purchase, at)
    if not isinstance(allowance, Allowance):
        return allowance
    returns = None if allowance.cancels else policy.returns
    left_out = {
        key: bar for key in units if returns and (bar := _bar(order.keyed_lines[key], returns))
    }
    eligible = {key: count for key, count in units.items() if key not in left_out}
    if not eligible:
        return Declined(next(iter(left_out.values())), left_out)
    # Money that belongs to no item can be set only against all of them.
    if eligible != purchase.unrefunded and purchase.unexplained_minor:
        return NeedsPerson.UNEXPLAINED_REFUND
    if eligible != purchase.unrefunded and order.unpaid_minor:
        return NeedsPerson.PARTLY_PAID

    earlier = purchase.claims if rounded_after is None else rounded_after
    priced = price(purchase, eligible, allowance, earlier)
    if priced.amount_minor == 0:
        return Declined(Bar.ALREADY_REFUNDED if priced.grant.deducted_minor else Bar.NOTHING_PAID)
    refunded = (wanted.keys() & order.keyed_lines.keys()) - units.keys()
    left_out |= {key: Bar.ALREADY_REFUNDED for key in wanted if key in refunded}
    named = (
        BreakdownLine(
            label=order.keyed_lines[key].name, amount_minor=0, note=f"left out: {_words(bar)}"
        )
        for key, bar in left_out.items()
    )
    breakdown = (*priced.lines, *named, *priced.adjustments)
    return Entitlement(
        priced.amount_minor, allowance.rule, allowance.percent, breakdown, priced.grant, left_out
    )


def verdict_of(assessment: Assessment) -> str:
    if isinstance(assessment, Entitlement):
        return assessment.rule
    if isinstance(assessment, Declined):
        return f"Declined: {_words(assessment.bar)}"
    return f"For a person: {_words(assessment)}"


def last_day_to_return(policy: Policy, returns: Returns, order: Order) -> date | None:
    """None if the order lacks the date that its window counts from."""
    since = order.delivered_at or (order.shipped_at if order.untracked else None)
    return since and _window_end(policy, returns, order, since)


def _window_end(policy: Policy, returns: Returns, order: Order, since: datetime) -> date:
    transit = returns.transit_days if order.untracked and not order.delivered_at else 0
    return since.astimezone(policy.zone).date() + timedelta(days=transit + returns.window_days)


def _obstacle(purchase: Purchase) -> Declined | NeedsPerson | None:
    """What stands against any refund of the order."""
    if purchase.disputed:
        return NeedsPerson.DISPUTED_PAYMENT
    if purchase.order.discrepancy:
        return NeedsPerson.DOES_NOT_ADD_UP
    if purchase.order.paid_minor == 0:
        return Declined(Bar.NOTHING_PAID)
    if purchase.elsewhere.in_doubt_minor and purchase.remaining:
        return NeedsPerson.REFUND_IN_DOUBT
    if purchase.contradicts_claims and purchase.remaining:
        return NeedsPerson.ORDER_CHANGED
    if purchase.balance_minor <= 0:
        return Declined(Bar.ALREADY_REFUNDED)
    return None


def _allowance(
    policy: Policy, purchase: Purchase, at: datetime
) -> Allowance | Declined | NeedsPerson:
    order = purchase.order
    match purchase.status:
        case Status.CANCELLED if any(r.state is RequestState.FAILED for r in purchase.requests):
            return NeedsPerson.FAILED_PAYOUT
        case Status.CANCELLED:
            return Declined(Bar.ALREADY_CANCELLED)
        case Status.COMPLETED:
            return NeedsPerson.COMPLETED_WORK
        case Status.ACTIVE:
            return NeedsPerson.SUBSCRIPTION
        case Status.SCHEDULED if policy.bookings:
            return _for_a_booking(policy.bookings, order.starts_at, at)
        case Status.PENDING if policy.returns:
            if not policy.returns.cancel_before_shipping:
                return Declined(Bar.NOT_CANCELLABLE)
            return Allowance("Cancelled before shipping", cancels=True)
        case Status.SHIPPED if policy.returns and not order.untracked:
            return Declined(Bar.NOT_YET_DELIVERED)
        case Status.SHIPPED | Status.DELIVERED if policy.returns:
            return _for_a_return(policy, policy.returns, order, at)
    return NeedsPerson.NO_POLICY


def _for_a_booking(
    bookings: Bookings, starts_at: datetime | None, at: datetime
) -> Allowance | Declined | NeedsPerson:
    if starts_at is None:
        return NeedsPerson.MISSING_DATE
    # In UTC, because subtracting two times in one zone ignores a clock change between them.
    notice = starts_at.astimezone(UTC) - at.astimezone(UTC)
    for tier in bookings.tiers:
        if tier.percent and notice >= timedelta(hours=tier.hours_before):
            rule = f"Booking cancelled {tier.hours_before} hours or more ahead: {tier.percent}%"
            return Allowance(rule, cancels=True, percent=tier.percent)
    return Declined(Bar.TOO_LITTLE_NOTICE)


def _for_a_return(
    policy: Policy, returns: Returns, order: Order, at: datetime
) -> Allowance | Declined | NeedsPerson:
    today = at.astimezone(policy.zone).date()
    if last_day := last_day_to_return(policy, returns, order):
        if today > last_day:
            return Declined(Bar.WINDOW_CLOSED)
    # An earlier date can show that the window is open, but not that it is closed.
    elif not (earlier := order.shipped_at or order.placed_at) or (
        today > _window_end(policy, returns, order, earlier)
    ):
        return NeedsPerson.MISSING_DATE
    rule = f"Returned within {returns.window_days} days of delivery"
    if order.status is Status.SHIPPED:
        rule += f", which the shop does not report: {returns.transit_days} days allowed for transit"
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


def _words(reason: StrEnum) -> str:
    return reason.replace("_", " ")
