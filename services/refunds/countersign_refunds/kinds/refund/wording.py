"""What a customer is told of a refund's assessment."""

from collections.abc import Mapping
from datetime import date
from enum import StrEnum

from countersign_contracts.money import format_money
from countersign_contracts.requests import Method, Terms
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
    Bar.NOT_YET_DELIVERED: "{} has already shipped, so I can't refund it until it is delivered.",
    Bar.NOT_CANCELLABLE: "Sorry, {} can't be cancelled. You can return it once it is delivered.",
    Bar.ALREADY_CANCELLED: "{} is already cancelled, so I can't open a refund for it.",
    Bar.NOTHING_PAID: "I can see no payment for that on {}, so there is nothing to refund.",
    Bar.FEES_TAKE_ALL: "The fees for returning that from {} would come to all that it cost.",
    Bar.NO_STORE_CREDIT: "Sorry, we don't offer store credit for {}.",
    Bar.ALREADY_REFUNDED: (
        "That has already been refunded for {}, so there is nothing more to pay back."
    ),
}


def declined(bar: Bar, order: Order) -> Declined:
    return Declined(bar, _OF_AN_ORDER[bar].format(order.id))


def lines_declined(left_out: Mapping[str, Declined], order: Order) -> Declined:
    text = f"Sorry, I can't refund that from {order.id}: {_reasons(left_out)}."
    return Declined(next(iter(left_out.values())).bar, text)


def line_taken(line: Line) -> Declined:
    return Declined(Bar.ALREADY_REFUNDED, f"{line.name} is part of an earlier request")


def line_too_late(line: Line, last_day: date) -> Declined:
    return Declined(Bar.WINDOW_CLOSED, f"{line.name} could be returned until {day(last_day)}")


def too_little_notice(order: Order, least_hours: int | None) -> Declined:
    if least_hours is None:
        why = "bookings are not refundable."
    elif least_hours:
        why = f"a refund needs at least {least_hours} hours' notice. It stays booked."
    else:
        why = "a refund needs notice before it starts. It stays booked."
    return Declined(Bar.TOO_LITTLE_NOTICE, f"Sorry, I can't refund {order.id}: {why}")


def window(rule: LineRule) -> str:
    return f"by {day(rule.until)}" if rule.until else f"within {rule.window_days} days of delivery"


def window_closed(order: Order, rule: LineRule, last_day: date) -> Declined:
    length = "" if rule.until else f"{rule.window_days}-day "
    text = f"Sorry, the {length}return window for {order.id} ended on {day(last_day)}."
    return Declined(Bar.WINDOW_CLOSED, text)


def _amount(minor: int, order: Order, terms: Terms) -> str:
    credit = " in store credit" if terms.method is Method.STORE_CREDIT else ""
    return format_money(minor, order.currency) + credit


def summary(order: Order, terms: Terms, amount_minor: int, *, cancels: bool) -> str:
    back = _amount(amount_minor, order, terms)
    if terms.amount_minor:
        return f"refund {back} for {order.id} as goodwill"
    what = f"{items(terms.lines)} ({order.id})"
    return f"cancel {what} and refund {back}" if cancels else f"refund {back} for {what}"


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
        f"At this notice the policy returns {percent}%.": percent < 100,
        f"That is after {fees} in fees.": fees_minor,
        f"That allows for {deducted} already refunded.": grant.deducted_minor,
        "That is all that is left of the payment.": is_capped,
        "It is paid once the goods are back with us.": grant.awaits_return,
    }
    said = [sentence for sentence, applies in sentences.items() if applies]
    return " ".join([*said, *([f"Not included: {_reasons(left_out)}."] if left_out else [])])


def _reasons(left_out: Mapping[str, Declined]) -> str:
    return listed(why.text for why in left_out.values())
