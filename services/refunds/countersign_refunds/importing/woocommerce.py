"""What the two WooCommerce exports share: the meaning of a status."""

import re

from countersign_refunds.importing.rows import Fields, OrderRows
from countersign_refunds.importing.totals import payments
from countersign_refunds.rules.order import Status

_UNPAID = {"pending", "pending_payment", "on_hold", "failed"}
_STATUSES = (
    dict.fromkeys(("pending", "pending_payment", "on_hold", "processing"), Status.PENDING)
    | dict.fromkeys(("shipped", "partially_shipped", "partial_shipped"), Status.SHIPPED)
    | dict.fromkeys(("completed", "delivered"), Status.DELIVERED)
    | dict.fromkeys(("cancelled", "canceled", "failed", "refunded"), Status.CANCELLED)
)
_ON_DELIVERY = re.compile(r"cod|cash on delivery", re.IGNORECASE)


def is_draft(order: OrderRows) -> bool:
    draft = _word(order) in {"draft", "checkout_draft", "auto_draft", "trash"}
    if draft:
        order.note("Drafts and orders in the trash were left out.")
    return draft


def progress(order: OrderRows, total: int, refunded: int) -> Fields:
    """The order's status, dates, payment and refunds."""
    word = _word(order)
    if word not in _STATUSES:
        raise order.error("status", f"{word[:40]!r} is not one of {', '.join(_STATUSES)}")
    status = _STATUSES[word]
    delivered_at = order.moment("delivered_at") if status is Status.DELIVERED else None
    if delivered_at:
        order.note("WooCommerce has no delivery date: the day of completion was used.")
    elif status is Status.DELIVERED:
        order.note(
            "The export has no delivery date: a completed order counts as delivered, its return "
            "window is counted from the order date, and a later request goes to a person."
        )
    on_delivery = _ON_DELIVERY.fullmatch(order.text("payment_method"))
    unpaid = word in _UNPAID or (on_delivery and status in {Status.PENDING, Status.SHIPPED})
    return {
        "status": status,
        "placed_at": order.moment("placed_at"),
        "delivered_at": delivered_at,
        "refunded_in_all_minor": refunded or (total if word == "refunded" else 0),
        "payments": payments(order, 0 if unpaid else total),
    }


def _word(order: OrderRows) -> str:
    return order.word("status").removeprefix("wc_")
