"""WebToffee's WooCommerce export: one row for each order, with each item packed into a cell."""

import re

from countersign_contracts.money import to_minor
from countersign_refunds.orders.importing.layouts import woocommerce
from countersign_refunds.orders.importing.layouts.goods import is_tip, marks
from countersign_refunds.orders.importing.layouts.refunded_units import refund_of, worth
from countersign_refunds.orders.importing.layouts.totals import (
    absorb_rounding,
    add_tax,
    mismatch,
    no_items,
    set_value,
    value_of,
)
from countersign_refunds.orders.importing.rows import Fields, Layout, Row, Rows

_PAIR = re.compile(r"\|(?=[\w -]+:)")
_REFUND = re.compile(r"(?:^|;)amount:-?([^|;]*)")
_GIFT_CARD_KEYS = re.compile(r"meta:_?(pw_gift_card|ywgc_|wc_gc_giftcard)")


def _read(order: Rows, currency: str) -> Fields | None:
    row, *repeats = order.rows
    if repeats:
        raise repeats[0].error("id", f"the id {order.id} is also in row {row.number}")
    if woocommerce.is_draft(order):
        return None
    lines, gift = _items(row, currency)
    total = row.amount("total", currency)
    charges = _reconcile(order, lines, total + gift, currency) if lines else {}
    lines = lines or no_items(order, total + gift)
    refunds = _REFUND.findall(row.text("refunded"))
    refunded = sum(_packed_amount(row, "refunded", amount, currency) for amount in refunds)
    fields = woocommerce.progress(order, lines, total, refunded) | charges
    if gift:
        fields["payments"].append({"method": "gift_card", "amount_minor": gift})
    by_line = [line.pop("refunded", 0) for line in lines]
    fields["refunded_in_all_minor"] = max(fields["refunded_in_all_minor"], sum(by_line))
    units = dict(enumerate(map(_whole_units, lines, by_line)))
    amount = min(
        fields["refunded_in_all_minor"], worth(lines, units, charges.get("discount_minor", 0))
    )
    return fields | {"lines": lines, "refunds": refund_of(lines, units, amount)}


def _reconcile(order: Rows, lines: list[Fields], total: int, currency: str) -> Fields:
    """Brings the lines to the export's total, and returns the order's other amounts."""
    row = order.rows[0]
    tip = _tip(row, currency)
    fees = row.amount("fees", currency, signed=True) + row.amount("fee_tax", currency, signed=True)
    fees -= tip
    other_tax = row.amount("shipping_tax", currency) + row.amount("fee_tax", currency, signed=True)
    shipping = row.amount("shipping", currency) + row.amount("shipping_tax", currency)
    if fees > 0:
        order.note("Duties and fees were counted with shipping.")
    if not any(line["tax_minor"] for line in lines):
        add_tax(lines, max(0, row.amount("tax", currency) - other_tax))
    computed = sum(value_of(line) + line["tax_minor"] for line in lines) + shipping + fees + tip
    if abs(total - computed) > len(lines):
        order.misfit(mismatch(total, computed, currency))
    else:
        absorb_rounding(lines, total - computed)
    return {
        "discount_minor": min(max(0, -fees), sum(map(value_of, lines))),
        "shipping_minor": shipping + max(0, fees),
        "tip_minor": tip,
    }


def _tip(row: Row, currency: str) -> int:
    fees = map(_unpack, row.text("fee_items").split("||"))
    return sum(
        _packed_amount(row, "fee_items", fee.get(part, ""), currency)
        for fee in fees
        if is_tip(fee.get("name", ""))
        for part in ("total", "tax")
    )


def _whole_units(line: Fields, refunded: int) -> int:
    """How many units an item's refund, which is before tax, comes to. 0 unless it is exact."""
    value, quantity = value_of(line), int(line["quantity"])
    units = min(quantity, (refunded + 1) * quantity // value) if refunded and value else 0
    return units if abs(value * units // quantity - refunded) <= 1 else 0


def _items(row: Row, currency: str) -> tuple[list[Fields], int]:
    """The lines, and what gift cards paid, which the plugin lists among them."""
    lines, gift = [], 0
    for column in row.table.places:
        if not column.startswith("lineitem") or not row.text(column):
            continue
        item = _unpack(row.text(column))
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
                **woocommerce.ids(
                    item.get("product_id"), item.get("variation_id"), item.get("sku")
                ),
                "quantity": quantity,
                "unit_price_minor": -(-before // quantity),
                "tax_minor": _packed_amount(row, column, item.get("tax", ""), currency),
                "refunded": _packed_amount(
                    row, column, item.get("refunded", "").lstrip("-"), currency
                ),
                **marks(
                    item["name"], "gift card" if _GIFT_CARD_KEYS.search(row.text(column)) else ""
                ),
            }
            set_value(line, _packed_amount(row, column, item["total"], currency))
            lines.append(line)
    return lines, gift


def _unpack(cell: str) -> dict[str, str]:
    pairs = (pair.partition(":") for pair in reversed(_PAIR.split(cell)))
    return {key.strip().lower(): value.strip() for key, _, value in pairs}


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
        "fulfilled_at": ("completed_date", "meta:_completed_date"),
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
        "refunded": ("refund_items",),
        "fee_items": ("fee_items",),
        "shipping_method": ("shipping_method",),
        "line1": ("shipping_address_1",),
        "line2": ("shipping_address_2",),
        "city": ("shipping_city",),
        "region": ("shipping_state",),
        "postal_code": ("shipping_postcode",),
        "country": ("shipping_country",),
        "lineitem1": ("line_item_1",),
    },
    required=("id", "status", "customer_email", "total", "lineitem1"),
    amounts=("total", "shipping", "shipping_tax", "fees", "tax"),
    dates=("placed_at", "paid_at", "fulfilled_at"),
    read=_read,
    numbered="lineitem",
    us_spelling_settles_dates=True,
)
