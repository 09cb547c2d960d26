"""Shopify's order export: one row for each line item, with the totals on the first."""

from collections.abc import Iterator

from countersign_refunds.importing.rows import Fields, Layout, OrderRows, Row
from countersign_refunds.importing.totals import add_tax, mismatch, payments, value_of
from countersign_refunds.rules.order import Status

_PAID = {"paid", "partially_refunded", "refunded"}
_UNPAID = {"pending", "authorized", "voided", "expired", "unpaid", "due"}
_STATUSES = {
    "fulfilled": Status.DELIVERED,
    "partial": Status.SHIPPED,
    "partially_fulfilled": Status.SHIPPED,
    "restocked": Status.CANCELLED,
} | dict.fromkeys(("", "unfulfilled", "pending", "on_hold", "scheduled"), Status.PENDING)


def _read(order: OrderRows, currency: str) -> Fields:
    rows = [row for row in order.rows if row.count("quantity")]
    lines = [_line(row, currency) for row in rows]
    total, tax = order.amount("total", currency), order.amount("tax", currency)
    discount, shipping, added_tax = _reconcile(order, lines, total, tax, currency)
    if added_tax:
        order.note("Each order's tax was spread over its taxable items by value.")
        add_tax(lines, added_tax, [row.flag("taxable", default=True) for row in rows])
    elif tax:
        order.note("Where the total shows that prices include tax, none was added to them.")
    status = _status(order)
    paid = _paid(order, total, currency)
    refunded = order.amount("refunded", currency)
    return {
        "status": status,
        "lines": lines,
        "placed_at": order.moment("placed_at"),
        "delivered_at": order.moment("delivered_at") if status is Status.DELIVERED else None,
        "discount_minor": discount,
        "shipping_minor": shipping,
        "refunded_in_all_minor": refunded or (paid if order.word("financial") == "refunded" else 0),
        "payments": payments(order, paid),
    }


def _line(row: Row, currency: str) -> Fields:
    name = row.text("name")
    return {
        "name": name,
        "quantity": row.count("quantity"),
        "unit_price_minor": row.amount("unit_price", currency),
        "discount_minor": row.amount("line_discount", currency),
    }


def _reconcile(
    order: OrderRows, lines: list[Fields], total: int, tax: int, currency: str
) -> tuple[int, int, int]:
    """The order's discount, the shipping paid and the tax on top that give the export's total."""
    goods = sum(map(value_of, lines))
    duties = order.amount("duties", currency)
    readings = list(_discount_and_shipping(order, lines, currency))
    for discount, shipping in readings:
        for added_tax in (tax, 0):
            if goods - discount + shipping + duties + added_tax == total:
                if duties:
                    order.note("Duties and fees were counted with shipping.")
                return discount, shipping + duties, added_tax
    discount, shipping = readings[0]
    raise mismatch(order, total, goods - discount + shipping + duties + tax, currency)


def _discount_and_shipping(
    order: OrderRows, lines: list[Fields], currency: str
) -> Iterator[tuple[int, int]]:
    """Discount Amount lumps together what came off lines, the order and shipping.

    Subtotal, which is the goods after all their discounts, tells them apart.
    """
    stated, shipping = order.amount("discount", currency), order.amount("shipping", currency)
    off_lines = sum(line["discount_minor"] for line in lines)
    off_goods = sum(map(value_of, lines)) - order.amount("subtotal", currency)
    for discount in (stated - off_lines, stated):
        if order.text("subtotal") and 0 <= off_goods <= discount:
            off_shipping = discount - off_goods
            if off_shipping <= shipping or not shipping:
                yield off_goods, max(0, shipping - off_shipping)
    if stated >= off_lines:
        yield stated - off_lines, shipping
    yield stated, shipping


def _status(order: OrderRows) -> Status:
    if order.moment("cancelled_at"):
        return Status.CANCELLED
    status = _STATUSES.get(order.word("status"))
    if status is None:
        raise order.error("status", f"{order.text('status')[:40]!r} is not a Shopify status")
    if status is Status.DELIVERED:
        order.note(
            "Shopify exports no delivery date: a fulfilled order counts as delivered on its "
            "'Fulfilled at' date, and its return window starts then."
        )
    elif status is Status.SHIPPED:
        order.note(
            "A partly fulfilled order counts as shipped: not cancellable, not yet returnable."
        )
    return status


def _paid(order: OrderRows, total: int, currency: str) -> int:
    financial = order.word("financial")
    if financial in _UNPAID:
        return 0
    outstanding = order.amount("outstanding", currency, signed=True)
    if financial in _PAID:
        return total
    if financial != "partially_paid":
        raise order.error("financial", f"{financial[:40]!r} is not a Shopify financial status")
    if not 0 < outstanding <= total:
        raise order.error("outstanding", "is needed to tell how much of this order was paid")
    return total - outstanding


SHOPIFY = Layout(
    name="Shopify's export",
    columns={
        "id": ("Name",),
        "customer_email": ("Email",),
        "financial": ("Financial Status",),
        "status": ("Fulfillment Status",),
        "placed_at": ("Created at",),
        "delivered_at": ("Fulfilled at",),
        "cancelled_at": ("Cancelled at",),
        "currency": ("Currency",),
        "subtotal": ("Subtotal",),
        "shipping": ("Shipping",),
        "tax": ("Taxes",),
        "duties": ("Duties",),
        "total": ("Total",),
        "discount": ("Discount Amount",),
        "refunded": ("Refunded Amount",),
        "outstanding": ("Outstanding Balance",),
        "quantity": ("Lineitem quantity",),
        "name": ("Lineitem name",),
        "unit_price": ("Lineitem price",),
        "line_discount": ("Lineitem discount",),
        "taxable": ("Lineitem taxable",),
        "payment_method": ("Payment Method",),
        "reference": ("Payment Reference",),
        "references": ("Payment References",),
    },
    required=(
        *("id", "customer_email", "financial", "status", "total"),
        *("quantity", "name", "unit_price"),
    ),
    amounts=("unit_price", "total", "subtotal", "shipping", "tax", "discount", "refunded"),
    dates=("placed_at", "delivered_at", "cancelled_at"),
    read=_read,
)
