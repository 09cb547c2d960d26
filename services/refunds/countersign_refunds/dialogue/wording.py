"""Every sentence that refunds says to a customer. Each amount, date and status comes from data."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime

from countersign_contracts.money import format_money
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Request, RequestState, Units
from countersign_refunds.kinds.refund.rule import (
    Bar,
    Declined,
    Entitlement,
    NeedsPerson,
    last_day_to_return,
)
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.policy.policy import Policy

LISTED_ITEMS = 20
ASK_FOR_A_PERSON = "If you'd like someone to take a look, just ask for a person."

HANDOFFS = {
    NeedsPerson.COMPLETED_WORK: "{id} has taken place, so a refund is for our team to judge.",
    NeedsPerson.SUBSCRIPTION: "{id} is a subscription, and our team handles those personally.",
    NeedsPerson.DISPUTED_PAYMENT: "The payment for {id} is disputed with your bank.",
    NeedsPerson.FAILED_PAYOUT: "{id} is cancelled, but its refund did not go through.",
    NeedsPerson.NO_POLICY: "I can't work out a refund for {id} myself.",
    NeedsPerson.MISSING_DATE: "I don't have the date that I need to work out a refund for {id}.",
    NeedsPerson.ORDER_CHANGED: "{id} has changed since an earlier refund.",
    NeedsPerson.DOES_NOT_ADD_UP: "I can't work out a refund for {id} myself.",
    NeedsPerson.PARTLY_PAID: "{id} is only partly paid, so I can't refund a part of it myself.",
    NeedsPerson.UNEXPLAINED_REFUND: "{id} has an earlier refund, and I can't tell what it was for.",
    NeedsPerson.REFUND_IN_DOUBT: "{id} has an earlier refund that our team needs to check.",
}


def listed(phrases: Iterable[str]) -> str:
    *first, last = list(phrases)
    if len(first) >= LISTED_ITEMS:
        first, last = first[: LISTED_ITEMS - 1], f"{len(first) - LISTED_ITEMS + 2} more"
    return f"{', '.join(first)} and {last}" if first else last


def numbered(rows: Sequence[str]) -> str:
    if len(rows) == 1:
        return rows[0]
    return "\n".join(f"{place}. {row}" for place, row in enumerate(rows, 1))


def items(order: Order, units: Units | None = None) -> str:
    lines = order.keyed_lines
    counts = units or {key: line.quantity for key, line in lines.items()}
    # A line that an import has removed is known only by its key.
    names = {key: lines[key].name if key in lines else key.rpartition("#")[0] for key in counts}
    return listed(names[key] if n == 1 else f"{n} × {names[key]}" for key, n in counts.items())


def status(purchase: Purchase, policy: Policy) -> str:
    order = purchase.order
    match purchase.status:
        case Status.PENDING if order.discrepancy:
            state = "is one that I have no reliable news of. Ask for a person, who can check"
        case Status.PENDING:
            state = "is being prepared and has not shipped yet"
        case Status.SHIPPED if order.untracked:
            state = f"was sent{_on(order.shipped_at, policy)}. I have no later news of it"
        case Status.SHIPPED:
            state = "has shipped and is on its way"
        case Status.DELIVERED:
            state = f"was delivered{_on(order.delivered_at, policy)}"
        case Status.SCHEDULED if order.starts_at:
            starts = order.starts_at.astimezone(policy.zone)
            state = f"is booked for {starts:%A}, {_day(starts)} at {starts:%-I:%M %p %Z}"
        case Status.SCHEDULED:
            state = "is booked"
        case Status.COMPLETED:
            state = f"was completed{_on(order.starts_at, policy)}"
        case Status.ACTIVE:
            renews = _on(order.renews_at, policy)
            state = f"is active and renews{renews}" if renews else "is active"
        case Status.CANCELLED:
            state = "is cancelled"
    tracked = order.tracking_number and purchase.status is not Status.CANCELLED
    tracking = f" The tracking number is {order.tracking_number}." if tracked else ""
    return f"{order.id} ({items(order)}) {state}.{tracking}"


def request_status(request: Request, order: Order) -> str:
    refund = f"refund of {format_money(request.owed_minor, request.currency)} for {order.id}"
    state = {
        RequestState.PENDING: "is waiting for a member of our team to review it",
        RequestState.WITHDRAWING: "is being withdrawn, as you asked",
        RequestState.APPROVED: "is approved, but not yet sent. I'll tell you when it is",
        RequestState.PAID: "has been issued",
        RequestState.REJECTED: "was declined by our team",
        RequestState.WITHDRAWN: "was withdrawn at your request",
        RequestState.EXPIRED: "expired before it was reviewed. You can ask for it again",
        RequestState.SUPERSEDED: "was closed, because the order changed after you asked",
        RequestState.FAILED: "did not go through. Our team has been told",
    }[request.state]
    return f"Your {refund} ({items(order, request.grant.units)}) {state}."


def returned_elsewhere(purchase: Purchase) -> str:
    amount = format_money(purchase.elsewhere.total_minor, purchase.order.currency)
    return f"The shop has refunded {amount} for {purchase.order.id}."


def requested(entitlement: Entitlement, order: Order) -> str:
    amount = format_money(entitlement.amount_minor, order.currency)
    what = f"{items(order, entitlement.grant.units)} ({order.id})"
    action = (
        f"cancel {what} and refund {amount}"
        if entitlement.grant.cancels
        else f"refund {amount} for {what}"
    )
    return (
        f"I've asked our team to {action}.{_explanation(entitlement, order)} "
        "A person reviews every refund, and I'll tell you here as soon as they decide."
    )


def quote(entitlement: Entitlement, order: Order) -> str:
    verb = "cancel" if entitlement.grant.cancels else "return"
    return (
        f"If you {verb} {items(order, entitlement.grant.units)} ({order.id}) now, our policy gives "
        f"you {format_money(entitlement.amount_minor, order.currency)} back."
        f"{_explanation(entitlement, order)} I haven't requested anything. Shall I?"
    )


def declined(refusal: Declined, order: Order, policy: Policy) -> str:
    if refusal.left_out:
        reasons = listed(_line_reason(order, key, bar) for key, bar in refusal.left_out.items())
        return f"Sorry, I can't refund that from {order.id}: {reasons}. {ASK_FOR_A_PERSON}"
    return f"{_order_reason(refusal.bar, order, policy)} {ASK_FOR_A_PERSON}"


def _order_reason(bar: Bar, order: Order, policy: Policy) -> str:
    match bar:
        case Bar.TOO_LITTLE_NOTICE:
            tiers = policy.bookings.tiers if policy.bookings else ()
            hours = min((tier.hours_before for tier in tiers if tier.percent), default=None)
            if hours is None:
                return f"Sorry, I can't refund {order.id}: bookings are not refundable."
            notice = f"at least {hours} hours' notice" if hours else "notice before it starts"
            return f"Sorry, I can't refund {order.id}: a refund needs {notice}. It stays booked."
        case Bar.WINDOW_CLOSED if (returns := policy.returns) and (
            last_day := last_day_to_return(policy, returns, order)
        ):
            window = f"{returns.window_days}-day return window"
            return f"Sorry, the {window} for {order.id} ended on {_day(last_day)}."
        case Bar.NOT_YET_DELIVERED:
            return f"{order.id} has already shipped, so I can't refund it until it is delivered."
        case Bar.NOT_CANCELLABLE:
            return f"Sorry, {order.id} can't be cancelled. You can return it once it is delivered."
        case Bar.ALREADY_CANCELLED:
            return f"{order.id} is already cancelled, so I can't open a refund for it."
        case Bar.NOTHING_PAID:
            return f"I can see no payment for that on {order.id}, so there is nothing to refund."
    return f"That has already been refunded for {order.id}, so there is nothing more to pay back."


def _line_reason(order: Order, key: str, bar: Bar) -> str:
    line = order.keyed_lines[key]
    if bar is Bar.FINAL_SALE:
        return f"{line.name} was a final sale"
    if bar is Bar.EXCLUDED_CATEGORY:
        return f"{line.name} is in a category that can't be returned"
    return f"{line.name} is part of an earlier refund"


def _explanation(entitlement: Entitlement, order: Order) -> str:
    sentences = []
    if entitlement.percent < 100:
        sentences.append(f"At this notice the policy returns {entitlement.percent}%.")
    if deducted := entitlement.grant.deducted_minor:
        sentences.append(
            f"That allows for {format_money(deducted, order.currency)} already refunded."
        )
    if entitlement.left_out:
        reasons = listed(_line_reason(order, key, bar) for key, bar in entitlement.left_out.items())
        sentences.append(f"Not included: {reasons}.")
    return "".join(f" {sentence}" for sentence in sentences)


def _on(moment: datetime | None, policy: Policy) -> str:
    return f" on {_day(moment.astimezone(policy.zone))}" if moment else ""


def _day(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"
