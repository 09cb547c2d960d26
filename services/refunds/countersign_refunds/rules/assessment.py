"""Applies the policy to one request."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum

from countersign_contracts.money import format_money
from countersign_contracts.refunds import BreakdownLine
from countersign_refunds.rules.amounts import paid_by_line, running_share
from countersign_refunds.rules.order import Line, Status
from countersign_refunds.rules.policy import Bookings, Policy, Returns, category_key
from countersign_refunds.rules.purchase import Grant, Purchase, RequestState, Units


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


@dataclass(frozen=True)
class Terms:
    """What the rule that applies allows."""

    rule: str
    cancels: bool
    percent: int = 100
    shares_shipping: bool = False
    left_out: dict[str, Bar] = field(default_factory=dict)


def assess(policy: Policy, purchase: Purchase, wanted: Units, at: datetime) -> Assessment:
    """What is owed for the `wanted` units, or for as many of them as remain, if asked `at`."""
    order = purchase.order
    if purchase.disputed:
        return NeedsPerson.DISPUTED_PAYMENT
    if order.paid_minor == 0:
        return Declined(Bar.NOTHING_PAID)
    if purchase.balance_minor <= 0:
        return Declined(Bar.ALREADY_REFUNDED)
    if purchase.contradicts_claims:
        return NeedsPerson.ORDER_CHANGED
    remaining = purchase.remaining
    units = {key: min(count, remaining[key]) for key, count in wanted.items() if key in remaining}
    if not units:
        return Declined(Bar.ALREADY_REFUNDED)
    terms = _terms(policy, purchase, at)
    if not isinstance(terms, Terms):
        return terms
    left_out = {key: terms.left_out[key] for key in units if key in terms.left_out}
    eligible = {key: count for key, count in units.items() if key not in left_out}
    if not eligible:
        return Declined(next(iter(left_out.values())), left_out)
    left_out |= {key: Bar.ALREADY_REFUNDED for key in wanted if key not in units}
    return _entitlement(purchase, eligible, terms, left_out)


def verdict_of(assessment: Assessment) -> str:
    if isinstance(assessment, Entitlement):
        return assessment.rule
    if isinstance(assessment, Declined):
        return f"Declined: {_words(assessment.bar)}"
    return f"For a person: {_words(assessment)}"


def last_day_to_return(policy: Policy, returns: Returns, delivered_at: datetime) -> date:
    return delivered_at.astimezone(policy.zone).date() + timedelta(days=returns.window_days)


def _terms(policy: Policy, purchase: Purchase, at: datetime) -> Terms | Declined | NeedsPerson:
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
            return _booking_terms(policy.bookings, purchase.order.starts_at, at)
        case Status.PENDING if policy.returns:
            if not policy.returns.cancel_before_shipping:
                return Declined(Bar.NOT_CANCELLABLE)
            return Terms("Cancelled before shipping", cancels=True)
        case Status.SHIPPED if policy.returns:
            return Declined(Bar.NOT_YET_DELIVERED)
        case Status.DELIVERED if policy.returns:
            return _return_terms(policy, policy.returns, purchase, at)
    return NeedsPerson.NO_POLICY


def _booking_terms(
    bookings: Bookings, starts_at: datetime | None, at: datetime
) -> Terms | Declined | NeedsPerson:
    if starts_at is None:
        return NeedsPerson.MISSING_DATE
    # In UTC, because subtracting two times in one zone ignores a clock change between them.
    notice = starts_at.astimezone(UTC) - at.astimezone(UTC)
    for tier in bookings.tiers:
        if tier.percent and notice >= timedelta(hours=tier.hours_before):
            rule = f"Booking cancelled {tier.hours_before} hours or more ahead: {tier.percent}%"
            return Terms(rule, cancels=True, percent=tier.percent)
    return Declined(Bar.TOO_LITTLE_NOTICE)


def _return_terms(
    policy: Policy, returns: Returns, purchase: Purchase, at: datetime
) -> Terms | Declined | NeedsPerson:
    order = purchase.order
    # Delivery cannot precede the order, so its date can show that the window is open, not closed.
    since = order.delivered_at or order.placed_at
    if not since or at.astimezone(policy.zone).date() > last_day_to_return(policy, returns, since):
        return Declined(Bar.WINDOW_CLOSED) if order.delivered_at else NeedsPerson.MISSING_DATE
    return Terms(
        f"Returned within {returns.window_days} days of delivery",
        cancels=False,
        shares_shipping=returns.refund_shipping,
        left_out={
            key: bar for key, line in order.keyed_lines.items() if (bar := _bar(line, returns))
        },
    )


def _bar(line: Line, returns: Returns) -> Bar | None:
    if line.final_sale:
        return Bar.FINAL_SALE
    if line.category and category_key(line.category) in returns.excluded_categories:
        return Bar.EXCLUDED_CATEGORY
    return None


def _entitlement(
    purchase: Purchase, units: Units, terms: Terms, left_out: dict[str, Bar]
) -> Entitlement | Declined:
    order, grants = purchase.order, [claim.grant for claim in purchase.claims]
    lines, paid = order.keyed_lines, paid_by_line(order)
    values = {
        key: running_share(
            paid[key],
            taken=purchase.claimed[key] + count,
            of=lines[key].quantity,
            granted=sum(grant.values.get(key, 0) for grant in grants),
        )
        for key, count in units.items()
    }
    shipping = _shipping(purchase, units, values, terms)
    returned = sum(values.values()) + shipping
    # A tier's percent is of what was paid, which for a deposit is less than the price.
    paid_for = min(returned, order.paid_minor)
    owed = paid_for * terms.percent // 100
    undeducted = purchase.refunded_elsewhere_minor - sum(grant.deducted_minor for grant in grants)
    deducted = min(owed, max(0, undeducted))
    amount = min(owed - deducted, purchase.balance_minor)
    if amount == 0:
        return Declined(Bar.ALREADY_REFUNDED if deducted else Bar.NOTHING_PAID)

    adjustments = {
        "Shipping": shipping,
        "Not paid": paid_for - returned,
        f"Not refunded at this notice ({100 - terms.percent}%)": owed - paid_for,
        "Already returned elsewhere": -deducted,
        "Beyond what was paid": amount - (owed - deducted),
    }
    breakdown = (
        *(
            BreakdownLine(
                label=lines[key].name,
                quantity=count,
                amount_minor=values[key],
                note=_working(lines[key], paid[key], order.currency),
            )
            for key, count in units.items()
        ),
        *(
            BreakdownLine(label=lines[key].name, amount_minor=0, note=f"left out: {_words(bar)}")
            for key, bar in left_out.items()
        ),
        *(BreakdownLine(label=label, amount_minor=by) for label, by in adjustments.items() if by),
    )
    grant = Grant(
        units=units,
        values=values,
        shipping_minor=shipping,
        deducted_minor=deducted,
        cancels=terms.cancels,
    )
    return Entitlement(amount, terms.rule, terms.percent, breakdown, grant, left_out)


def _shipping(purchase: Purchase, units: Units, values: dict[str, int], terms: Terms) -> int:
    """A cancellation returns it with the last unit; a return, if at all, in shares by value."""
    order, grants = purchase.order, [claim.grant for claim in purchase.claims]
    granted = sum(grant.shipping_minor for grant in grants)
    if units == purchase.remaining and (terms.cancels or terms.shares_shipping):
        return max(0, order.shipping_minor - granted)
    goods = order.total_minor - order.shipping_minor
    if not terms.shares_shipping or goods == 0:
        return 0
    taken = sum(values.values()) + sum(sum(grant.values.values()) for grant in grants)
    return running_share(order.shipping_minor, taken, goods, granted)


def _working(line: Line, paid: int, currency: str) -> str:
    discount = line.unit_price_minor * line.quantity + line.tax_minor - paid
    parts = [f"{line.quantity} bought at {format_money(line.unit_price_minor, currency)}"]
    if discount:
        parts.append(f"less {format_money(discount, currency)} discount")
    if line.tax_minor:
        parts.append(f"plus {format_money(line.tax_minor, currency)} tax")
    return ", ".join(parts)


def _words(reason: StrEnum) -> str:
    return reason.replace("_", " ")
