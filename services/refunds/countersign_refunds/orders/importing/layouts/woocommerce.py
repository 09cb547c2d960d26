"""What the two WooCommerce exports share: the meaning of a status, and of an id."""

import re

from countersign_refunds.orders.importing.layouts.goods import GIFT_CARD
from countersign_refunds.orders.importing.layouts.progress import fulfilled, unknown_status
from countersign_refunds.orders.importing.layouts.totals import payments
from countersign_refunds.orders.importing.rows import Fields, Rows
from countersign_refunds.orders.order import Status

_UNPAID = {"pending", "pending_payment", "on_hold", "failed"}
_STATUSES = (
    dict.fromkeys(("pending", "pending_payment", "on_hold", "processing"), Status.PENDING)
    | dict.fromkeys(("partially_shipped", "partial_shipped"), Status.SHIPPED)
    | dict.fromkeys(("cancelled", "canceled", "failed", "refunded"), Status.CANCELLED)
    | {"delivered": Status.DELIVERED}
)
_ON_DELIVERY = re.compile(r"cod|cash on delivery", re.IGNORECASE)


def is_draft(order: Rows) -> bool:
    draft = _word(order) in {"draft", "checkout_draft", "auto_draft", "trash"}
    if draft:
        order.note("Drafts and orders in the trash were left out.")
    return draft


def ids(product: str | None, variation: str | None, sku: str | None) -> Fields:
    """0 stands for no variation, or for a product that was deleted."""
    given = {"product_id": product, "variant_id": variation}
    return {field: id for field, id in given.items() if id != "0"} | {"sku": sku}


def progress(order: Rows, lines: list[Fields], total: int, refunded: int) -> Fields:
    """The order's status, dates, payment and total of refunds."""
    word = _word(order)
    on_delivery = _ON_DELIVERY.fullmatch(order.text("payment_method"))
    unpaid = word in _UNPAID or (on_delivery and word not in {"completed", "delivered", "refunded"})
    return _stage(order, word, lines) | {
        "placed_at": order.moment("placed_at"),
        "refunded_in_all_minor": refunded or (total if word == "refunded" else 0),
        "payments": payments(order, 0 if unpaid else total),
    }


def _stage(order: Rows, word: str, lines: list[Fields]) -> Fields:
    if word in {"completed", "shipped"} or (word == "refunded" and order.moment("fulfilled_at")):
        return fulfilled(order, ships=_ships(order, lines))
    return {"status": _STATUSES[word]} if word in _STATUSES else unknown_status(order)


def _ships(order: Rows, lines: list[Fields]) -> bool:
    """A shop may name no shipping method for parcels too, so that alone shows nothing."""
    no_method = "shipping_method" in order.rows[0].table.places and not order.text(
        "shipping_method"
    )
    return not (no_method and all(line.get("category") == GIFT_CARD for line in lines))


def _word(order: Rows) -> str:
    return order.word("status").removeprefix("wc_")
