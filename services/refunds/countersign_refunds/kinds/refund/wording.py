"""What a customer is told of a refund's assessment."""

from collections.abc import Mapping
from datetime import date
from enum import StrEnum

from countersign_contracts.money import format_money
from countersign_contracts.requests import Terms
from countersign_refunds.kinds.kind import Declined
from countersign_refunds.kinds.refund.pricing import Allowance, Price
from countersign_refunds.orders.order import Order
from countersign_refunds.orders.phrases import day, items, listed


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


_OF_AN_ORDER = {
    Bar.NOT_YET_DELIVERED: "{} has already shipped, so I can't refund it until it is delivered.",
    Bar.NOT_CANCELLABLE: "Sorry, {} can't be cancelled. You can return it once it is delivered.",
    Bar.ALREADY_CANCELLED: "{} is already cancelled, so I can't open a refund for it.",
    Bar.NOTHING_PAID: "I can see no payment for that on {}, so there is nothing to refund.",
    Bar.ALREADY_REFUNDED: (
        "That has already been refunded for {}, so there is nothing more to pay back."
    ),
}
_OF_A_LINE = {
    Bar.FINAL_SALE: "{} was a final sale",
    Bar.EXCLUDED_CATEGORY: "{} is in a category that can't be returned",
    Bar.ALREADY_REFUNDED: "{} is part of an earlier refund",
}


def declined(bar: Bar, order: Order) -> Declined:
    return Declined(bar, _OF_AN_ORDER[bar].format(order.id))


def lines_declined(left_out: Mapping[str, Bar], order: Order) -> Declined:
    text = f"Sorry, I can't refund that from {order.id}: {_reasons(left_out, order)}."
    return Declined(next(iter(left_out.values())), text)


def too_little_notice(order: Order, least_hours: int | None) -> Declined:
    if least_hours is None:
        why = "bookings are not refundable."
    elif least_hours:
        why = f"a refund needs at least {least_hours} hours' notice. It stays booked."
    else:
        why = "a refund needs notice before it starts. It stays booked."
    return Declined(Bar.TOO_LITTLE_NOTICE, f"Sorry, I can't refund {order.id}: {why}")


def window_closed(order: Order, days: int, last_day: date) -> Declined:
    text = f"Sorry, the {days}-day return window for {order.id} ended on {day(last_day)}."
    return Declined(Bar.WINDOW_CLOSED, text)


def summary(order: Order, terms: Terms, priced: Price) -> str:
    amount = format_money(priced.amount_minor, order.currency)
    what = f"{items(terms.lines)} ({order.id})"
    if priced.grant.cancels:
        return f"cancel {what} and refund {amount}"
    return f"refund {amount} for {what}"


def explanation(
    order: Order, allowance: Allowance, priced: Price, left_out: Mapping[str, Bar]
) -> str:
    sentences = []
    if allowance.percent < 100:
        sentences.append(f"At this notice the policy returns {allowance.percent}%.")
    if deducted := priced.grant.deducted_minor:
        amount = format_money(deducted, order.currency)
        sentences.append(f"That allows for {amount} already refunded.")
    if left_out:
        sentences.append(f"Not included: {_reasons(left_out, order)}.")
    return " ".join(sentences)


def _reasons(left_out: Mapping[str, Bar], order: Order) -> str:
    lines = order.lines_by_id
    return listed(_OF_A_LINE[bar].format(lines[id].name) for id, bar in left_out.items())
