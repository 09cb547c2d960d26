"""Shopify's order export: one row for each line item, with the totals on the first."""

import re
from collections.abc import Iterator
from decimal import Decimal

from countersign_contracts.money import format_money
from countersign_refunds.orders.importing.layouts.goods import is_tip, marks
from countersign_refunds.orders.importing.layouts.progress import fulfilled, unknown_status
from countersign_refunds.orders.importing.layouts.refunded_units import refund_of, worth
from countersign_refunds.orders.importing.layouts.totals import (
    add_tax,
    mismatch,
    no_items,
    payments,
    value_of,
)
from countersign_refunds.orders.importing.rows import Fields, Layout, Row, Rows
from countersign_refunds.orders.order import Status

_PAID = {"paid", "partially_paid", "partially_refunded", "refunded"}
_UNPAID = {"pending", "authorized", "voided", "expired", "unpaid", "due", "not_charged", "failed"}
_UNFULFILLED = ("unfulfilled", "pending", "on_hold", "scheduled")
_STATUSES = (
    dict.fromkeys(("", *_UNFULFILLED), Status.PENDING)
    | dict.fromkeys(("partial", "partially_fulfilled"), Status.SHIPPED)
    | dict.fromkeys(("restocked", "cancelled", "canceled"), Status.CANCELLED)
)
_TAX_NAMES = {f"tax_name_{number}": (f"Tax {number} Name",) for number in range(1, 6)}
_RATE = re.compile(r"(\d{1,2}(?:\.\d+)?) ?%$")


def _read(order: Rows, currency: str) -> Fields:
    rows, tip = [], 0
    for row in order.rows:
        if is_tip(row.text("name")) and not row.flag("ships", default=False):
            tip += value_of(_line(row, currency))
        elif (row.text("name") or row.text("unit_price")) and row.count("quantity"):
            rows.append(row)
    total = order.amount("total", currency)
    paid = _paid(order, total, currency)
    refunded = _refunded(order, paid, currency)
    fields = _stage(order, rows) | {
        "placed_at": order.moment("placed_at"),
        "tip_minor": tip,
        "refunded_in_all_minor": refunded,
        "payments": payments(order, paid),
    }
    if not rows:
        return fields | {"lines": no_items(order, total - tip)}
    lines = [_line(row, currency) for row in rows]
    discount, shipping, added_tax = _reconcile(order, lines, tip, currency)
    if added_tax:
        shipping += _share_out_tax(order, rows, lines, added_tax, discount, shipping)
    return fields | {
        "lines": lines,
        "discount_minor": discount,
        "shipping_minor": shipping,
        "refunds": _refund_of_unsent(order, rows, lines, discount, refunded),
    }


def _line(row: Row, currency: str) -> Fields:
    name = " - ".join(filter(None, (row.text("name"), row.text("variant"))))
    return {
        "name": name,
        "sku": row.code("sku"),
        "quantity": row.count("quantity"),
        "unit_price_minor": row.amount("unit_price", currency),
        "discount_minor": row.amount("line_discount", currency),
        **marks(name, row.text("category"), ships=_ships(row)),
    }


def _ships(row: Row) -> bool:
    return row.flag("ships", default=True)


def _reconcile(order: Rows, lines: list[Fields], tip: int, currency: str) -> tuple[int, int, int]:
    """The order's discount, the shipping paid and the tax on top that give the export's total."""
    total, tax, duties = (order.amount(field, currency) for field in ("total", "tax", "duties"))
    goods = sum(map(value_of, lines))
    readings = list(_discount_and_shipping(order, lines, tip, currency))
    for discount, shipping in readings:
        for added_tax in (tax, 0):
            if goods - discount + shipping + duties + added_tax + tip == total:
                if duties:
                    order.note("Duties and fees were counted with shipping.")
                if tax and not added_tax:
                    order.note("Where the total shows that prices include tax, none was added.")
                return discount, shipping + duties, added_tax
    discount, shipping = readings[0]
    order.misfit(mismatch(total, goods - discount + shipping + duties + tax + tip, currency))
    return min(discount, goods), shipping + duties, tax


def _discount_and_shipping(
    order: Rows, lines: list[Fields], tip: int, currency: str
) -> Iterator[tuple[int, int]]:
    """Discount Amount lumps together what came off lines, the order and shipping.

    Subtotal, which is the goods after all their discounts, tells them apart. It may hold the tip.
    """
    stated, shipping = order.amount("discount", currency), order.amount("shipping", currency)
    off_lines = sum(line["discount_minor"] for line in lines)
    over_subtotal = sum(map(value_of, lines)) - order.amount("subtotal", currency)
    for discount in (stated - off_lines, stated):
        for off_goods in dict.fromkeys((over_subtotal, over_subtotal + tip)):
            if order.text("subtotal") and 0 <= off_goods <= discount:
                off_shipping = discount - off_goods
                if off_shipping <= shipping or not shipping:
                    yield off_goods, max(0, shipping - off_shipping)
    if stated >= off_lines:
        yield stated - off_lines, shipping
    yield stated, shipping


def _share_out_tax(
    order: Rows, rows: list[Row], lines: list[Fields], tax: int, discount: int, shipping: int
) -> int:
    """Adds the goods' tax to them. Returns the shipping's, where the rates show that it had any."""
    taxable = [row.flag("taxable", default=True) for row in rows]
    rates = [Decimal(part) / 100 for name in _TAX_NAMES for part in _RATE.findall(order.text(name))]
    rate, on_shipping = sum(rates, Decimal(0)), 0
    if rates and shipping:
        units = {place: line["quantity"] for place, line in enumerate(lines) if taxable[place]}
        expected = (worth(lines, units, discount) + shipping) * rate
        if abs(tax - expected) <= Decimal(len(rates) * (len(lines) + 1)) / 2:
            on_shipping = min(tax, round(shipping * rate))
    order.note("Each order's tax was spread over its taxable items by value.")
    add_tax(lines, tax - on_shipping, taxable)
    return on_shipping


def _stage(order: Rows, rows: list[Row]) -> Fields:
    word = order.word("status")
    if order.moment("cancelled_at"):
        return {"status": Status.CANCELLED}
    if word == "fulfilled":
        return fulfilled(order, ships=any(map(_ships, rows)))
    if word not in _STATUSES:
        return unknown_status(order)
    return {"status": _STATUSES[word]}


def _paid(order: Rows, total: int, currency: str) -> int:
    financial = order.word("financial")
    if financial in _UNPAID:
        return 0
    if financial not in _PAID:
        order.misfit(
            f"The shop gives its payment the status {financial[:40]!r}, which is not known."
        )
        return 0
    outstanding = order.amount("outstanding", currency, signed=True)
    if financial == "partially_paid" and outstanding <= 0:
        order.doubt("It is partly paid, but the export does not say how much.")
        return 0
    if outstanding:
        whose = "is still unpaid" if outstanding > 0 else "is owed to the customer"
        order.doubt(f"The export says that {format_money(abs(outstanding), currency)} {whose}.")
    return total - max(0, outstanding)


def _refunded(order: Rows, paid: int, currency: str) -> int:
    if refunded := abs(order.amount("refunded", currency, signed=True)):
        return refunded
    if order.word("financial") == "partially_refunded":
        order.doubt("It is partly refunded, but the export does not say how much.")
    return paid if order.word("financial") == "refunded" else 0


def _refund_of_unsent(
    order: Rows, rows: list[Row], lines: list[Fields], discount: int, refunded: int
) -> list[Fields]:
    """An order counts as fulfilled once each line is either sent or taken off it."""
    if order.word("status") != "fulfilled":
        return []
    unsent = {
        place: line["quantity"]
        for place, (row, line) in enumerate(zip(rows, lines, strict=True))
        if row.word("line_status") in (*_UNFULFILLED, "restocked") and value_of(line)
    }
    # A service, such as a parcel's insurance, may stay unfulfilled though it was given.
    parcels = {place: count for place, count in unsent.items() if _ships(rows[place])}
    for units in (parcels, unsent):
        # The shop may have rounded each line's tax the other way.
        if units and refunded and abs(worth(lines, units, discount) - refunded) <= len(units):
            return refund_of(lines, units, refunded)
    if parcels and order.word("financial") != "refunded":
        name = lines[min(parcels)]["name"][:80]
        order.doubt(f"It is fulfilled, but {name!r} was never sent, and no refund matches that.")
    return []


SHOPIFY = Layout(
    name="Shopify's export",
    columns={
        "id": ("Name",),
        "customer_email": ("Email",),
        "financial": ("Financial Status",),
        "status": ("Fulfillment Status",),
        "placed_at": ("Created at",),
        "fulfilled_at": ("Fulfilled at",),
        "cancelled_at": ("Cancelled at",),
        "currency": ("Currency",),
        "subtotal": ("Subtotal",),
        "shipping": ("Shipping",),
        "tax": ("Taxes",),
        **_TAX_NAMES,
        "duties": ("Duties",),
        "total": ("Total",),
        "discount": ("Discount Amount",),
        "refunded": ("Refunded Amount", "Amount Refunded"),
        "outstanding": ("Outstanding Balance",),
        "quantity": ("Lineitem quantity",),
        "name": ("Lineitem name",),
        "sku": ("Lineitem sku",),
        "unit_price": ("Lineitem price",),
        "line_discount": ("Lineitem discount",),
        "taxable": ("Lineitem taxable",),
        "ships": ("Lineitem requires shipping",),
        "line_status": ("Lineitem fulfillment status",),
        "category": (
            *("Lineitem category", "Lineitem product type", "Lineitem type"),
            *("Product category", "Product type", "Category"),
        ),
        "line1": ("Shipping Address1", "Shipping Street"),
        "line2": ("Shipping Address2",),
        "city": ("Shipping City",),
        "region": ("Shipping Province", "Shipping Province Name"),
        "postal_code": ("Shipping Zip",),
        "country": ("Shipping Country",),
        "payment_method": ("Payment Method",),
        "reference": ("Payment Reference",),
        "references": ("Payment References",),
    },
    required=(
        *("id", "customer_email", "financial", "status", "total"),
        *("quantity", "name", "unit_price"),
    ),
    amounts=("unit_price", "total", "subtotal", "shipping", "tax", "discount", "refunded"),
    dates=("placed_at", "fulfilled_at", "cancelled_at"),
    read=_read,
)
