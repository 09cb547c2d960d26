"""The documented CSV: one row for each line item, with the JSON Lines field names as columns."""

from countersign_refunds.importing.json_lines import MOMENTS
from countersign_refunds.importing.rows import Fields, Layout, OrderRows, Row
from countersign_refunds.importing.totals import add_tax, mismatch, value_of


def _read(order: OrderRows, currency: str) -> Fields:
    lines = [_line(row, currency) for row in order.rows]
    add_tax(lines, order.amount("order_tax", currency))
    discount = abs(order.amount("discount", currency, signed=True))
    shipping = order.amount("shipping", currency)
    total = sum(value_of(line) + line["tax_minor"] for line in lines) - discount + shipping
    if order.text("total") and (stated := order.amount("total", currency)) != total:
        raise mismatch(order, stated, total, currency)
    if not order.text("total"):
        _refuse_repeats(order, lines)
    return {
        "status": order.text("status"),
        "lines": lines,
        **{name: order.moment(name) for name in MOMENTS},
        "tracking_number": order.identifier("tracking_number"),
        "discount_minor": discount,
        "shipping_minor": shipping,
        "refunded_minor": order.amount("refunded", currency),
        "refunded_in_all_minor": order.amount("refunded_in_all", currency),
        "payments": _payments(order, total, currency),
    }


def _refuse_repeats(order: OrderRows, lines: list[Fields]) -> None:
    """Two overlapping exports pasted together would double what was paid."""
    for place, (row, line) in enumerate(zip(order.rows, lines, strict=True)):
        if line in lines[:place]:
            first = order.rows[lines.index(line)].number
            raise row.error("name", f"repeats row {first}; if both were bought, add a total column")


def _line(row: Row, currency: str) -> Fields:
    return {
        "name": row.text("name"),
        "quantity": row.count("quantity") if row.text("quantity") else 1,
        "unit_price_minor": row.amount("unit_price", currency),
        "discount_minor": abs(row.amount("line_discount", currency, signed=True)),
        "tax_minor": row.amount("tax", currency),
        "category": row.text("category"),
        "final_sale": row.flag("final_sale", default=False),
    }


def _payments(order: OrderRows, total: int, currency: str) -> list[Fields] | None:
    if not any(map(order.text, ("paid", "gift_card", "payment_method", "reference"))):
        return None
    paid = order.amount("paid", currency) if order.text("paid") else total
    gift = order.amount("gift_card", currency)
    if gift > max(paid, 0):
        raise order.error("gift_card", "is more than was paid in all")
    method = order.word("payment_method") or "card"
    shares: list[Fields] = [
        {"method": "gift_card", "amount_minor": gift},
        {"method": method, "amount_minor": paid - gift, "reference": order.text("reference")},
    ]
    return [share for share in shares if share["amount_minor"] > 0]


PLAIN = Layout(
    name="a plain CSV",
    columns={
        "id": ("order_id", "order_number", "order_no", "order", "booking_id", "id"),
        "customer_email": ("customer_email", "email", "email_address"),
        "currency": ("currency", "currency_code"),
        "status": ("status", "order_status"),
        "name": ("item_name", "product_name", "line_name", "item", "product", "name"),
        "quantity": ("quantity", "qty", "line_quantity"),
        "unit_price": ("unit_price", "price", "item_price", "line_unit_price"),
        "tax": ("tax", "line_tax"),
        "line_discount": ("line_discount", "item_discount"),
        "category": ("category",),
        "final_sale": ("final_sale",),
        "placed_at": ("placed_at", "order_date", "created_at", "date"),
        "delivered_at": ("delivered_at", "delivery_date", "delivered"),
        "starts_at": ("starts_at", "start_time"),
        "renews_at": ("renews_at", "renewal_date"),
        "updated_at": ("updated_at",),
        "tracking_number": ("tracking_number", "tracking"),
        "discount": ("discount", "order_discount"),
        "shipping": ("shipping", "shipping_cost"),
        "order_tax": ("order_tax",),
        "total": ("total", "order_total"),
        "refunded": ("refunded",),
        "refunded_in_all": ("refunded_in_all",),
        "paid": ("paid", "payment_amount"),
        "gift_card": ("gift_card", "gift_card_amount"),
        "payment_method": ("payment_method",),
        "reference": ("payment_reference",),
    },
    required=("id", "customer_email", "status", "name", "unit_price"),
    amounts=(
        *("unit_price", "tax", "line_discount", "discount", "shipping", "order_tax", "total"),
        *("refunded", "refunded_in_all", "paid", "gift_card"),
    ),
    dates=MOMENTS,
    read=_read,
    is_handmade=True,
)
