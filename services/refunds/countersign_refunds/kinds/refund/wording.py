"""What a customer is told of a refund's assessment."""

from collections.abc import Mapping
from datetime import date
from enum import StrEnum

from countersign_contracts.language import N_, _, ngettext
from countersign_contracts.money import format_money
from countersign_contracts.refunds import amount_back
from countersign_contracts.requests import Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds import goods
from countersign_refunds.kinds.kind import Declined
from countersign_refunds.orders.order import Line, Order
from countersign_refunds.orders.phrases import day, items, listed
from countersign_refunds.policy.line_rules import LineRule


class Bar(StrEnum):
    """Why the policy gives nothing for an order, or for one of its lines."""

    ALREADY_REFUNDED = "already_refunded"
    ALREADY_CANCELLED = "already_cancelled"
    NOTHING_PAID = "nothing_paid"
    FEES_TAKE_ALL = "fees_take_all"
    NO_STORE_CREDIT = "no_store_credit"
    TOO_LITTLE_NOTICE = "too_little_notice"
    NOT_CANCELLABLE = "not_cancellable"
    NOT_YET_DELIVERED = "not_yet_delivered"
    WINDOW_CLOSED = goods.WINDOW_CLOSED
    FINAL_SALE = goods.FINAL_SALE
    EXCLUDED_CATEGORY = goods.EXCLUDED_CATEGORY


_OF_AN_ORDER = {
    Bar.NOT_YET_DELIVERED: N_(
        "{order} has already shipped, so I can't refund it until it is delivered."
    ),
    Bar.NOT_CANCELLABLE: N_(
        "Sorry, {order} can't be cancelled. You can return it once it is delivered."
    ),
    Bar.ALREADY_CANCELLED: N_("{order} is already cancelled, so I can't open a refund for it."),
    Bar.NOTHING_PAID: N_(
        "I can see no payment for that on {order}, so there is nothing to refund."
    ),
    Bar.FEES_TAKE_ALL: N_(
        "The fees for returning that from {order} would come to all that it cost."
    ),
    Bar.NO_STORE_CREDIT: N_("Sorry, we don't offer store credit for {order}."),
    Bar.ALREADY_REFUNDED: N_(
        "That has already been refunded for {order}, so there is nothing more to pay back."
    ),
}


def declined(bar: Bar, order: Order) -> Declined:
    return Declined(bar, _(_OF_AN_ORDER[bar]).format(order=order.id))


def lines_declined(left_out: Mapping[str, Declined], order: Order) -> Declined:
    text = _("Sorry, I can't refund that from {order}: {reasons}.").format(
        order=order.id, reasons=_reasons(left_out)
    )
    return Declined(next(iter(left_out.values())).bar, text)


def line_taken(line: Line) -> Declined:
    text = _("{item} is part of an earlier request")
    return Declined(Bar.ALREADY_REFUNDED, text.format(item=line.name))


def line_too_late(line: Line, last_day: date) -> Declined:
    text = _("{item} could be returned until {date}")
    return Declined(Bar.WINDOW_CLOSED, text.format(item=line.name, date=day(last_day)))


def too_little_notice(order: Order, least_hours: int | None) -> Declined:
    if least_hours is None:
        text = _("Sorry, I can't refund {order}: bookings are not refundable.")
    elif least_hours:
        text = ngettext(
            "Sorry, I can't refund {order}: a refund needs at least {hours} hour's notice. "
            "It stays booked.",
            "Sorry, I can't refund {order}: a refund needs at least {hours} hours' notice. "
            "It stays booked.",
            least_hours,
        )
    else:
        text = _(
            "Sorry, I can't refund {order}: a refund needs notice before it starts. "
            "It stays booked."
        )
    return Declined(Bar.TOO_LITTLE_NOTICE, text.format(order=order.id, hours=least_hours))


def window(rule: LineRule) -> str:
    """For staff."""
    return f"by {day(rule.until)}" if rule.until else f"within {rule.window_days} days of delivery"


def window_closed(order: Order, rule: LineRule, last_day: date) -> Declined:
    if rule.until:
        text = _("Sorry, the return window for {order} ended on {date}.")
    else:
        text = _("Sorry, the {days}-day return window for {order} ended on {date}.")
    gaps = {"days": rule.window_days, "order": order.id, "date": day(last_day)}
    return Declined(Bar.WINDOW_CLOSED, text.format_map(gaps))


def summary(order: Order, terms: Terms, amount_minor: int, *, cancels: bool) -> str:
    back = amount_back(amount_minor, order.currency, terms.method)
    if terms.amount_minor:
        return _("refund {amount} for {order} as goodwill").format(amount=back, order=order.id)
    text = _("cancel {items} and refund {amount}") if cancels else _("refund {amount} for {items}")
    return text.format(items=f"{items(terms.lines)} ({order.id})", amount=back)


def explanation(
    order: Order,
    percent: int,
    grant: Grant,
    fees_minor: int,
    left_out: Mapping[str, Declined],
    *,
    is_capped: bool,
) -> str:
    fees, deducted = (format_money(n, order.currency) for n in (fees_minor, grant.deducted_minor))
    sentences = {
        _("At this notice the policy returns {percent}%.").format(percent=percent): percent < 100,
        _("That is after {amount} in fees.").format(amount=fees): fees_minor,
        _("That allows for {amount} already refunded.").format(
            amount=deducted
        ): grant.deducted_minor,
        _("That is all that is left of the payment."): is_capped,
        _("It is paid once the goods are back with us."): grant.awaits_return,
    }
    said = [sentence for sentence, applies in sentences.items() if applies]
    if left_out:
        said.append(_("Not included: {reasons}.").format(reasons=_reasons(left_out)))
    return " ".join(said)


def _reasons(left_out: Mapping[str, Declined]) -> str:
    return listed(why.text for why in left_out.values())
