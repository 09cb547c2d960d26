"""What the dialogue says to a customer. Each amount, date and status comes from data."""

from collections.abc import Sequence
from datetime import datetime

from countersign_contracts.money import format_money
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.kinds.kind import Declined, Entitlement
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.orders.phrases import day, items, moment
from countersign_refunds.policy.policy import Policy

ASK_FOR_A_PERSON = "If you'd like someone to take a look, just ask for a person."
_OF_AN_ACTION = {
    RequestState.APPROVED: "is approved, but not yet done. I'll tell you when it is",
    RequestState.PAID: "is done",
}


def numbered(rows: Sequence[str]) -> str:
    if len(rows) == 1:
        return rows[0]
    return "\n".join(f"{place}. {row}" for place, row in enumerate(rows, 1))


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
            state = f"is booked for {moment(order.starts_at, policy.zone)}"
        case Status.SCHEDULED:
            state = "is booked"
        case Status.COMPLETED:
            state = f"was completed{_on(order.starts_at, policy)}"
        case Status.ACTIVE if order.ends_at:
            state = f"will not renew, and ends{_on(order.ends_at, policy)}"
        case Status.ACTIVE:
            renews = _on(order.renews_at, policy)
            state = f"is active and renews{renews}" if renews else "is active"
        case Status.CANCELLED:
            state = "is cancelled"
    tracked = order.tracking_number and purchase.status is not Status.CANCELLED
    tracking = f" The tracking number is {order.tracking_number}." if tracked else ""
    return f"{order.id} ({items(order.listing())}) {state}.{tracking}"


def request_status(request: OpenedRequest, purchase: Purchase) -> str:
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
    if payout := purchase.payout(request.approval_id):
        if payout.status is PayoutStatus.AWAITING_RETURN:
            state = "is approved, and will be paid once the goods are back with us"
        elif request.state is RequestState.EXPIRED:
            state = "expired, because the goods did not reach us"
    if not request.is_refund:
        return f"Your {request.described} {_OF_AN_ACTION.get(request.state, state)}."
    refund = (
        f"refund of {format_money(request.owed_minor, request.currency)} for {request.order_id}"
    )
    what = f" ({items(request.terms.lines)})" if request.terms.lines else ""
    return f"Your {refund}{what} {state}."


def returned_elsewhere(purchase: Purchase) -> str:
    amount = format_money(purchase.elsewhere.total_minor, purchase.order.currency)
    return f"The shop has refunded {amount} for {purchase.order.id}."


def requested(entitlement: Entitlement, *, is_refund: bool) -> str:
    what = "refund" if is_refund else "request"
    return _sentences(
        f"I've asked our team to {entitlement.summary}.",
        entitlement.explanation,
        f"A person reviews every {what}, and I'll tell you here as soon as they decide.",
    )


def quote(entitlement: Entitlement, order: Order) -> str:
    verb = "cancel" if entitlement.grant.cancels else "return"
    return _sentences(
        f"If you {verb} {items(entitlement.terms.lines)} ({order.id}) now, our policy gives you "
        f"{format_money(entitlement.amount_minor, order.currency)} back.",
        entitlement.explanation,
        "I haven't requested anything. Shall I?",
    )


def not_found(typed: str) -> str:
    return (
        f"I can't find {typed} on your account. Please check the reference, and that you are "
        "signed in. You can also ask me to list your orders, or ask for a person."
    )


def declined(refusal: Declined) -> str:
    return f"{refusal.text} {ASK_FOR_A_PERSON}"


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _on(when: datetime | None, policy: Policy) -> str:
    return f" on {day(when.astimezone(policy.zone))}" if when else ""
