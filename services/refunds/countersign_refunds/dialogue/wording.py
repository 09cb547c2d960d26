"""How orders and requests are described. Each amount, date and status comes from data."""

from collections.abc import Sequence
from datetime import datetime

from countersign_contracts.language import N_, _
from countersign_contracts.money import format_money
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.orders.catalog import spelled_out
from countersign_refunds.orders.order import Line, Order, Status
from countersign_refunds.orders.phrases import day, items, moment
from countersign_refunds.policy.policy import Policy

# Translators: {request} is "refund of $5.00 for A-1" or "request to move A-1 to Monday".
_OF_A_REQUEST = {
    RequestState.PENDING: N_("Your {request} is waiting for a member of our team to review it."),
    RequestState.WITHDRAWING: N_("Your {request} is being withdrawn, as you asked."),
    RequestState.APPROVED: N_(
        "Your {request} is approved, but not yet done. I'll tell you when it is."
    ),
    RequestState.PAID: N_("Your {request} is done."),
    RequestState.REJECTED: N_("Your {request} was declined by our team."),
    RequestState.WITHDRAWN: N_("Your {request} was withdrawn at your request."),
    RequestState.EXPIRED: N_(
        "Your {request} expired before it was reviewed. You can ask for it again."
    ),
    RequestState.SUPERSEDED: N_(
        "Your {request} was closed, because the order changed after you asked."
    ),
    RequestState.FAILED: N_("Your {request} did not go through. Our team has been told."),
}
_OF_A_REFUND = _OF_A_REQUEST | {
    RequestState.APPROVED: N_(
        "Your {request} is approved, but not yet sent. I'll tell you when it is."
    ),
    RequestState.PAID: N_("Your {request} has been issued."),
}


def numbered(rows: Sequence[str]) -> str:
    return "\n".join(f"{place}. {row}" for place, row in enumerate(rows, 1))


def bulleted(rows: Sequence[str]) -> str:
    return "\n".join(f"• {row}" for row in rows)


def sentences(*each: str) -> str:
    return " ".join(filter(None, each))


def not_understood() -> str:
    return _("Sorry, I didn't catch that.")


def status(purchase: Purchase, policy: Policy) -> str:
    order = purchase.order
    text, when = _state(purchase)
    dates = (
        {"day": day(when.astimezone(policy.zone)), "time": moment(when, policy.zone)}
        if when
        else {}
    )
    text = text.format(order=f"{order.id} ({items(order.listing())})", **dates)
    if order.tracking_number and purchase.status is not Status.CANCELLED:
        return sentences(
            text, _("The tracking number is {number}.").format(number=order.tracking_number)
        )
    return text


def _state(purchase: Purchase) -> tuple[str, datetime | None]:
    order = purchase.order
    match purchase.status:
        case Status.PENDING if order.discrepancy:
            return _(
                "{order} is one that I have no reliable news of. Ask for a person, who can check."
            ), None
        case Status.PENDING:
            return _("{order} is being prepared and has not shipped yet."), None
        case Status.SHIPPED if order.untracked and order.shipped_at:
            return _("{order} was sent on {day}. I have no later news of it."), order.shipped_at
        case Status.SHIPPED if order.untracked:
            return _("{order} was sent. I have no later news of it."), None
        case Status.SHIPPED:
            return _("{order} has shipped and is on its way."), None
        case Status.DELIVERED if order.delivered_at:
            return _("{order} was delivered on {day}."), order.delivered_at
        case Status.DELIVERED:
            return _("{order} was delivered."), None
        case Status.SCHEDULED if order.starts_at:
            return _("{order} is booked for {time}."), order.starts_at
        case Status.SCHEDULED:
            return _("{order} is booked."), None
        case Status.COMPLETED if order.starts_at:
            return _("{order} was completed on {day}."), order.starts_at
        case Status.COMPLETED:
            return _("{order} was completed."), None
        case Status.ACTIVE if order.ends_at:
            return _("{order} will not renew, and ends on {day}."), order.ends_at
        case Status.ACTIVE if order.renews_at:
            return _("{order} is active and renews on {day}."), order.renews_at
        case Status.ACTIVE:
            return _("{order} is active."), None
        case Status.CANCELLED:
            return _("{order} is cancelled."), None


def request_status(request: OpenedRequest, purchase: Purchase) -> str:
    text = _((_OF_A_REFUND if request.is_refund else _OF_A_REQUEST)[request.state])
    if payout := purchase.payout(request.approval_id):
        if payout.status is PayoutStatus.AWAITING_RETURN:
            text = _(
                "Your {request} is approved, and will be paid once the goods are back with us."
            )
        elif request.state is RequestState.EXPIRED:
            text = _("Your {request} expired, because the goods did not reach us.")
    return text.format(request=described(request))


def described(request: OpenedRequest) -> str:
    """With a refund's items, and its amount as it was approved."""
    words = request.model_copy(update={"amount_minor": request.owed_minor}).described
    has_items = request.is_refund and request.terms.lines
    return f"{words} ({items(request.terms.lines)})" if has_items else words


def returned_elsewhere(purchase: Purchase) -> str:
    amount = format_money(purchase.elsewhere.total_minor, purchase.order.currency)
    return _("The shop has refunded {amount} for {order}.").format(
        amount=amount, order=purchase.order.id
    )


def quote(entitlement: Entitlement, order: Order) -> str:
    text = _("If you return {items} ({order}) now, our policy gives you {amount} back.")
    if entitlement.grant.cancels:
        text = _("If you cancel {items} ({order}) now, our policy gives you {amount} back.")
    amount = format_money(entitlement.amount_minor, order.currency)
    text = text.format(items=items(entitlement.terms.lines), order=order.id, amount=amount)
    return sentences(text, entitlement.explanation)


def summary(entitlement: Entitlement, order: Order) -> str:
    """With the options of any item that shares its name with one that is left out."""
    taken = [order.lines_by_id[id] for id in entitlement.terms.units]
    others = {
        line.name for id, line in order.lines_by_id.items() if id not in entitlement.terms.units
    }
    which = [item(line, order.currency) for line in taken if line.name in others]
    return f"{entitlement.summary} ({'; '.join(which)})" if which else entitlement.summary


def item(line: Line, currency: str | None = None) -> str:
    """With its options, and given a currency, its price."""
    options = [value for value in spelled_out(line.options) if value not in line.name.split()]
    price = [format_money(line.unit_price_minor, currency)] if currency else []
    return ", ".join([line.name, *options, *price])
