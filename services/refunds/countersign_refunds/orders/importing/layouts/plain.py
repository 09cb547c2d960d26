"""The documented CSV: one row for each line item, with the JSON Lines field names as columns."""

from countersign_contracts.money import to_minor
from countersign_refunds.orders.importing.json_lines import MOMENTS
from countersign_refunds.orders.importing.layouts.totals import add_tax, mismatch, value_of
from countersign_refunds.orders.importing.rows import FLAGS, Fields, Layout, Row, Rows

_IS_PAID = FLAGS | {"paid": True} | dict.fromkeys(("unpaid", "not_paid", "pending"), False)


def _read(order: Rows, currency: str) -> Fields:
    lines = [_line(row, currency) for row in order.rows]
    add_tax(lines, order.amount("order_tax", currency))
    discount = abs(order.amount("discount", currency, signed=True))
    shipping, tip = order.amount("shipping", currency), order.amount("tip", currency)
    total = sum(value_of(line) + line["tax_minor"] for line in lines) - discount + shipping + tip
    if order.text("total") and (stated := order.amount("total", currency)) != total:
        raise order.error("total", f"{mismatch(stated, total, currency)} Is a row missing?")
    if not order.text("total"):
        _refuse_repeats(order, lines)
    return {
        "status": order.word("status"),
        "lines": lines,
        **{name: order.moment(name) for name in MOMENTS},
        "untracked": order.flag("untracked", default=False),
        "tracking_number": order.identifier("tracking_number"),
        "discount_minor": discount,
        "shipping_minor": shipping,
        "tip_minor": tip,
        "refunded_minor": _sum(order, "refunded", currency),
        "refunded_in_all_minor": _sum(order, "refunded_in_all", currency),
        "payments": _payments(order, total, currency),
    }


def _refuse_repeats(order: Rows, lines: list[Fields]) -> None:
    """Two overlapping exports pasted together would double what was paid."""
    for place, (row, line) in enumerate(zip(order.rows, lines, strict=True)):
        if line in lines[:place]:
            first = order.rows[lines.index(line)].number
            raise row.error("name", f"repeats row {first}; if both were bought, add a total column")


def _line(row: Row, currency: str) -> Fields:
    return {
        "name": row.text("name"),
        **{field: row.code(field) for field in ("product_id", "variant_id", "sku")},
        "options": {"variant": row.text("variant")} if row.code("variant") else None,
        "quantity": row.count("quantity") if row.text("quantity") else 1,
        "unit_price_minor": row.amount("unit_price", currency),
        "discount_minor": abs(row.amount("line_discount", currency, signed=True)),
        "tax_minor": row.amount("tax", currency),
        "category": row.text("category"),
        "final_sale": row.flag("final_sale", default=None),
    }


def _payments(order: Rows, total: int, currency: str) -> list[Fields] | None:
    paid = _paid(order, total, currency)
    if paid is None:
        if not any(map(order.text, ("gift_card", "payment_method", "reference"))):
            return None
        paid = total
    gift = _sum(order, "gift_card", currency)
    if gift > max(paid, 0):
        raise order.error("gift_card", "is more than was paid in all")
    method = order.word("payment_method") or "card"
    shares: list[Fields] = [
        {"method": "gift_card", "amount_minor": gift},
        {"method": method, "amount_minor": paid - gift, "reference": order.text("reference")},
    ]
    return [share for share in shares if share["amount_minor"] > 0]


def _paid(order: Rows, total: int, currency: str) -> int | None:
    """People fill a column named Paid with amounts, or with marks. None if it says nothing."""
    if order.text("payment_amount"):
        return order.amount("payment_amount", currency)
    word = order.row_with("paid", lambda row: _paid_cell(row, currency)).word("paid")
    is_marked = "paid" in order.rows[0].table.yes_or_no
    if not word:
        return 0 if is_marked else None
    if word in _IS_PAID and (is_marked or word != "1"):
        return total if _IS_PAID[word] else 0
    paid = order.amount("paid", currency)
    if paid == to_minor(1, currency) != total:
        cause = "could be an amount or mean yes; write yes, or name the column 'payment_amount'"
        raise order.error("paid", f"{word} {cause}")
    return paid


def _paid_cell(row: Row, currency: str) -> int:
    word = row.word("paid")
    return _IS_PAID[word] if word in _IS_PAID else row.amount("paid", currency)


def _sum(order: Rows, field: str, currency: str) -> int:
    """Of a column whose title, such as Refunded, invites a yes or a 1."""
    in_words = any(row.text(field).isalpha() for row in order.rows)
    if not in_words and field not in order.rows[0].table.yes_or_no:
        return order.amount(field, currency)
    if order.row_with(field).flag(field, default=False):
        cause = "says yes, but not how much; give the amount, with its decimals"
        raise order.error(field, f"{order.text(field)!r} {cause}")
    return 0


def _of_shipping(*names: str) -> tuple[str, ...]:
    stems = ("shipping_", "shipping_address_", "ship_to_", "ship_", "delivery_", "")
    return tuple(stem + name for stem in stems for name in names)


PLAIN = Layout(
    name="a plain CSV",
    columns={
        "id": ("order_id", "order_number", "order_no", "order", "booking_id", "id"),
        "customer_email": ("customer_email", "email", "email_address"),
        "currency": ("currency", "currency_code"),
        "status": ("status", "order_status"),
        "name": ("item_name", "product_name", "line_name", "item", "product", "name"),
        "product_id": ("product_id",),
        "variant_id": ("variant_id", "variation_id"),
        "sku": ("sku", "item_sku", "product_sku", "variant_sku"),
        "variant": ("variant", "variant_title", "variation", "options"),
        "quantity": ("quantity", "qty", "line_quantity"),
        "unit_price": ("unit_price", "price", "item_price", "line_unit_price"),
        "tax": ("tax", "line_tax"),
        "line_discount": ("line_discount", "item_discount"),
        "category": ("category", "product_category", "item_category", "product_type"),
        "final_sale": ("final_sale",),
        "placed_at": ("placed_at", "order_date", "created_at", "date"),
        "shipped_at": ("shipped_at", "ship_date", "shipping_date", "dispatch_date"),
        "untracked": ("untracked",),
        "delivered_at": ("delivered_at", "delivery_date", "delivered"),
        "starts_at": ("starts_at", "start_time"),
        "renews_at": ("renews_at", "renewal_date"),
        "ends_at": ("ends_at",),
        "updated_at": ("updated_at",),
        "tracking_number": ("tracking_number", "tracking"),
        "line1": _of_shipping("line1", "address_line1", "address1", "street", "address"),
        "line2": _of_shipping("line2", "address_line2", "address2"),
        "city": _of_shipping("city", "town"),
        "region": _of_shipping("region", "state", "province", "county"),
        "postal_code": _of_shipping("postal_code", "postcode", "zip", "zip_code"),
        "country": _of_shipping("country", "country_code"),
        "discount": ("discount", "order_discount"),
        "shipping": ("shipping", "shipping_cost"),
        "tip": ("tip", "tip_amount", "gratuity"),
        "order_tax": ("order_tax",),
        "total": ("total", "order_total"),
        "refunded": ("refunded",),
        "refunded_in_all": ("refunded_in_all",),
        "paid": ("paid", "payment_status", "financial_status"),
        "payment_amount": ("payment_amount", "amount_paid", "paid_amount"),
        "gift_card": ("gift_card", "gift_card_amount"),
        "payment_method": ("payment_method",),
        "reference": ("payment_reference",),
    },
    required=("id", "customer_email", "status", "name", "unit_price"),
    amounts=(
        *("unit_price", "tax", "line_discount", "discount", "shipping", "order_tax", "total"),
        *("refunded", "refunded_in_all", "paid", "payment_amount", "gift_card", "tip"),
    ),
    dates=MOMENTS,
    read=_read,
    is_handmade=True,
)
