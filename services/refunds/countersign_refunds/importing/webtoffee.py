"""WebToffee's WooCommerce export: one row for each order, with each item packed into a cell."""

import re
from collections.abc import Collection

from countersign_contracts.money import to_minor
from countersign_refunds.importing import woocommerce
from countersign_refunds.importing.rows import Fields, Layout, OrderRows, Row
from countersign_refunds.importing.totals import (
    absorb_rounding,
    add_tax,
    mismatch,
    set_value,
    value_of,
)

_PAIR = re.compile(r"\|(?=[\w -]+:)")
_REFUND = re.compile(r"(?:^|;)amount:-?([^|;]*)")
_UNPADDED = re.compile(r"([1-9]/[1-9]\d?|1[0-2]/[1-9])/\d")
_PADDED = re.compile(r"0\d/|\d+/0")


def looks_american(dates: Collection[str], currencies: Collection[str]) -> bool:
    """A US spreadsheet rewrites the plugin's dates as 3/2/2025; most others pad with zeros."""
    unpadded = any(map(_UNPADDED.match, dates)) and not any(map(_PADDED.match, dates))
    return unpadded and set(currencies) == {"USD"}


def _read(order: OrderRows, currency: str) -> Fields | None:
    row, *repeats = order.rows
    if repeats:
        raise repeats[0].error("id", f"the id {order.id} is also in row {row.number}")
    if woocommerce.is_draft(order):
        return None
    lines, gift = _items(row, currency)
    total = row.amount("total", currency)
    fees = row.amount("fees", currency, signed=True) + row.amount("fee_tax", currency, signed=True)
    other_tax = row.amount("shipping_tax", currency) + row.amount("fee_tax", currency, signed=True)
    shipping = row.amount("shipping", currency) + row.amount("shipping_tax", currency)
    if fees > 0:
        order.note("Duties and fees were counted with shipping.")
    if not any(line["tax_minor"] for line in lines):
        add_tax(lines, max(0, row.amount("tax", currency) - other_tax))
    computed = sum(value_of(line) + line["tax_minor"] for line in lines) + shipping + fees - gift
    if abs(total - computed) > len(lines):
        raise mismatch(order, total, computed, currency)
    absorb_rounding(lines, total - computed)
    refunds = _REFUND.findall(row.text("refunds"))
    refunded = sum(_packed_amount(row, "refunds", amount, currency) for amount in refunds)
    fields = woocommerce.progress(order, total, refunded)
    if gift:
        fields["payments"].append({"method": "gift_card", "amount_minor": gift})
    return fields | {
        "lines": lines,
        "discount_minor": max(0, -fees),
        "shipping_minor": shipping + max(0, fees),
    }


def _items(row: Row, currency: str) -> tuple[list[Fields], int]:
    """The lines, and what gift cards paid, which the plugin lists among them."""
    lines, gift = [], 0
    for column in row.table.places:
        if not column.startswith("lineitem") or not row.text(column):
            continue
        pairs = (pair.partition(":") for pair in reversed(_PAIR.split(row.text(column))))
        item = {key.strip().lower(): value.strip() for key, _, value in pairs}
        if "used_balance" in item:
            gift += _packed_amount(row, column, item["used_balance"], currency)
            continue
        if (
            not item.get("name")
            or not item.get("total")
            or not item.get("quantity", "").isdecimal()
        ):
            raise row.error(column, "is not an item such as name:Mug|quantity:2|total:18.00")
        if quantity := int(item["quantity"]):
            before = _packed_amount(row, column, item.get("sub_total") or item["total"], currency)
            line: Fields = {
                "name": item["name"],
                "quantity": quantity,
                "unit_price_minor": -(-before // quantity),
                "tax_minor": _packed_amount(row, column, item.get("tax", ""), currency),
            }
            set_value(line, _packed_amount(row, column, item["total"], currency))
            lines.append(line)
    return lines, gift


def _packed_amount(row: Row, column: str, text: str, currency: str) -> int:
    """Always with a point, because a spreadsheet leaves these cells alone."""
    try:
        return to_minor(text or "0", currency)
    except ValueError as error:
        raise row.error(column, error) from None


WEBTOFFEE = Layout(
    name="WebToffee's WooCommerce export",
    columns={
        "id": ("order_number", "order_id"),
        "other_id": ("order_id",),
        "status": ("status",),
        "placed_at": ("order_date",),
        "paid_at": ("paid_date",),
        "delivered_at": ("completed_date", "meta:_completed_date"),
        "customer_email": ("customer_email", "billing_email"),
        "other_email": ("billing_email",),
        "currency": ("order_currency",),
        "payment_method": ("payment_method", "payment_method_title"),
        "reference": ("transaction_id",),
        "shipping": ("shipping_total",),
        "shipping_tax": ("shipping_tax_total",),
        "fees": ("fee_total",),
        "fee_tax": ("fee_tax_total",),
        "tax": ("tax_total",),
        "total": ("order_total",),
        "refunds": ("refund_items",),
        "lineitem1": ("line_item_1",),
    },
    required=("id", "status", "customer_email", "total", "lineitem1"),
    amounts=("total", "shipping", "shipping_tax", "fees", "tax"),
    dates=("placed_at", "paid_at", "delivered_at"),
    read=_read,
    numbered="lineitem",
)
