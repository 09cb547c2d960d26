"""The checks that returns, exchanges and claims share."""

from datetime import date

from countersign_contracts.language import _, ngettext
from countersign_contracts.requests import Reason
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.kinds.kind import Case, Declined, NeedsPerson, Refusal
from countersign_refunds.orders.order import Line, Order, Status
from countersign_refunds.orders.phrases import day
from countersign_refunds.policy.line_rules import days_after
from countersign_refunds.policy.sections import Claims, Returns, is_among

WINDOW_CLOSED, FINAL_SALE, EXCLUDED_CATEGORY = "window_closed", "final_sale", "excluded_category"
_USUAL_TRANSIT_DAYS = Returns(window_days=0).transit_days
_CLAIMS = {
    Reason.DAMAGED: "damaged",
    Reason.WRONG_ITEM: "the wrong item",
    Reason.NOT_RECEIVED: "not received",
}


def may_have_arrived(order: Order) -> bool:
    return order.status is Status.DELIVERED or (order.status is Status.SHIPPED and order.untracked)


def doubt_about(purchase: Purchase) -> NeedsPerson | None:
    """Why the order's figures cannot be relied on."""
    if purchase.disputed:
        return NeedsPerson.DISPUTED_PAYMENT
    if purchase.order.discrepancy:
        return NeedsPerson.DOES_NOT_ADD_UP
    if purchase.elsewhere.in_doubt_minor and purchase.remaining:
        return NeedsPerson.REFUND_IN_DOUBT
    if purchase.contradicts_refunds and purchase.remaining:
        return NeedsPerson.ORDER_CHANGED
    return None


def is_stopped_by(case: Case, doubt: NeedsPerson) -> bool:
    """Staff may act on figures that are in doubt, but not on a payment that is disputed."""
    return doubt is NeedsPerson.DISPUTED_PAYMENT or not case.request.reason.is_staff_only


def bar_on(line: Line, returns: Returns | None) -> Declined | None:
    """Its text is a clause, since several lines may be barred."""
    if line.final_sale:
        return Declined(FINAL_SALE, _("{item} was a final sale").format(item=line.name))
    if returns and is_among(line.category, returns.excluded_categories):
        text = _("{item} is in a category that can't be returned")
        return Declined(EXCLUDED_CATEGORY, text.format(item=line.name))
    return None


def transit_days(case: Case) -> int:
    """What a window is given on top, because it counts from dispatch."""
    if case.order.delivered_at or case.order.status is not Status.SHIPPED:
        return 0
    return case.policy.returns.transit_days if case.policy.returns else _USUAL_TRANSIT_DAYS


def window_ended(case: Case, days: int, until: date | None = None) -> date | NeedsPerson | None:
    """The window's last day, if that has passed."""
    order, zone = case.order, case.policy.zone
    today, length = case.at.astimezone(zone).date(), transit_days(case) + days
    since = order.delivered_at or (order.shipped_at if order.untracked else None)
    if last := until or (since and days_after(since, length, zone)):
        return last if today > last else None
    # An earlier date can show that the window is open, but not that it is closed.
    earlier = order.shipped_at or order.placed_at
    is_open = earlier and today <= days_after(earlier, length, zone)
    return None if is_open else NeedsPerson.MISSING_DATE


def claim_rule(case: Case) -> str | Refusal:
    """The rule that allows a claim for damaged, wrong or missing goods."""
    order, claims, reason = case.order, case.policy.claims, case.request.reason
    if case.purchase.status is Status.PENDING:
        return Declined("not_yet_shipped", _("{order} has not shipped yet.").format(order=order.id))
    if claims is None or case.purchase.status not in (Status.SHIPPED, Status.DELIVERED):
        return NeedsPerson.NO_POLICY
    in_transit = reason is Reason.NOT_RECEIVED and order.status is Status.SHIPPED
    if in_transit and (too_soon := _not_lost_yet(case, claims)):
        return too_soon
    # A tracked parcel that never came has no delivery for a window to count from.
    ended = None if in_transit and not order.untracked else window_ended(case, claims.window_days)
    if isinstance(ended, date):
        text = ngettext(
            "Sorry, the {days} day to report a problem with {order} ended on {date}.",
            "Sorry, the {days} days to report a problem with {order} ended on {date}.",
            claims.window_days,
        ).format(days=claims.window_days, order=order.id, date=day(ended))
        return Declined(WINDOW_CLOSED, text)
    if reason is Reason.NOT_RECEIVED and order.status is Status.DELIVERED:
        return ended or "Reported as not received, though the order is marked as delivered"
    return ended or f"Reported as {_CLAIMS[reason]}"


def _not_lost_yet(case: Case, claims: Claims) -> Refusal | None:
    order, zone = case.order, case.policy.zone
    if order.shipped_at is None:
        return NeedsPerson.MISSING_DATE
    lost_on = days_after(order.shipped_at, claims.lost_after_days, zone)
    if case.at.astimezone(zone).date() >= lost_on:
        return None
    text = _("{order} may still be on its way. If it has not come by {date}, tell me then.")
    return Declined("not_lost_yet", text.format(order=order.id, date=day(lost_on)))
