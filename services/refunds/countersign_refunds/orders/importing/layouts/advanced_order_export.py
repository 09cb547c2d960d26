"""WooCommerce's Advanced Order Export: one row for each item, priced after discounts."""

from itertools import combinations_with_replacement, islice

from countersign_refunds.orders.importing.layouts import woocommerce
from countersign_refunds.orders.importing.layouts.goods import is_tip, marks
from countersign_refunds.orders.importing.layouts.refunded_units import refund_of, worth
from countersign_refunds.orders.importing.layouts.totals import (
    absorb_rounding,
    add_tax,
    mismatch,
    no_items,
    value_of,
)
from countersign_refunds.orders.importing.rows import Fields, Layout, Row, Rows

_MOST_UNITS_RESTORED = 12
_MOST_TRIES = 5000


def _read(order: Rows, currency: str) -> Fields | None:
    if woocommerce.is_draft(order):
        return None
    # A second coupon has a row to itself.
    lines = [
        _line(row, currency) for row in order.rows if row.text("name") or row.text("unit_price")
    ]
    total = order.amount("total", currency)
    refunded = abs(order.amount("refunded", currency, signed=True))
    charges = _reconcile(order, lines, refunded, currency) if lines else {}
    lines = [line for line in lines if line["quantity"]] or no_items(order, total)
    units = {
        place: line["quantity"] - line.pop("kept", line["quantity"])
        for place, line in enumerate(lines)
    }
    amount = min(refunded, worth(lines, units, charges.get("discount_minor", 0)))
    fields = woocommerce.progress(order, lines, total, refunded) | charges
    return fields | {"lines": lines, "refunds": refund_of(lines, units, amount)}


def _line(row: Row, currency: str) -> Fields:
    quantity = row.count("quantity")
    return {
        "name": row.text("name"),
        **woocommerce.ids(row.code("product_id"), row.code("variant_id"), row.code("sku")),
        "quantity": quantity,
        "kept": min(quantity, row.count("kept")) if row.text("kept") else quantity,
        "unit_price_minor": row.amount("unit_price", currency),
        **marks(row.text("name"), row.text("category")),
    }


def _reconcile(order: Rows, lines: list[Fields], refunded: int, currency: str) -> Fields:
    """Brings the lines to the export's total, and returns the order's other amounts."""
    total, tax = order.amount("total", currency), order.amount("tax", currency)
    shipping_tax = min(tax, order.amount("shipping_tax", currency))
    fees = order.amount("fees", currency, signed=True)
    fee_names = {row.text("fee_name") for row in order.rows} - {""}
    tip = max(0, fees) if fee_names and all(map(is_tip, fee_names)) else 0
    shipping = order.amount("shipping", currency) + max(0, fees) - tip
    discount = max(0, -fees)
    if fees > tip:
        order.note("Duties and fees were counted with shipping.")

    missing = total - tax - shipping - tip + discount - sum(map(value_of, lines))
    rounding = sum(line["quantity"] for line in lines) // 2
    if missing < 0 and -missing == order.amount("discount", currency):
        discount -= missing
    elif missing == -tax and tax:
        order.note("Where the total shows that prices include tax, none was added.")
        tax = shipping_tax = 0
    else:
        if rounding < missing <= refunded + rounding and _counts_less_refunds(order):
            missing = _restore_refunded(order, lines, missing)
            rounding = sum(line["quantity"] for line in lines) // 2
        if abs(missing) > rounding:
            order.misfit(mismatch(total, total - missing, currency))
        else:
            absorb_rounding([line for line in lines if line["quantity"]], missing)
    if tax > shipping_tax:
        order.note("Each order's tax was spread over its taxable items by value.")
        add_tax([line for line in lines if line["quantity"]], tax - shipping_tax)
    return {
        "discount_minor": min(discount, sum(map(value_of, lines))),
        "shipping_minor": shipping + shipping_tax,
        "tip_minor": tip,
    }


def _counts_less_refunds(order: Rows) -> bool:
    return "refund" in order.rows[0].table.titles["quantity"].lower()


def _restore_refunded(order: Rows, lines: list[Fields], missing: int) -> int:
    """Puts back the units that the quantities leave out, or their refund would count twice.

    Returns what is still missing.
    """
    for line in lines:
        if not line["quantity"]:
            line["quantity"] = 1
            missing -= line["unit_price_minor"]
    priced = [line for line in lines if line["unit_price_minor"]]
    bought = sum(line["quantity"] for line in lines)
    choices = (
        units
        for count in range(_MOST_UNITS_RESTORED + 1)
        for units in combinations_with_replacement(priced, count)
    )
    fits = [
        (units, left)
        for units in islice(choices, _MOST_TRIES)
        for left in [missing - sum(line["unit_price_minor"] for line in units)]
        if abs(left) <= (bought + len(units)) // 2
    ]
    if len(fits) == 1:
        order.note("Units missing from 'Quantity (- Refund)' were restored from the order's total.")
        for line in fits[0][0]:
            line["quantity"] += 1
        return int(fits[0][1])
    if missing < 0:
        return missing
    order.note(
        "Where 'Quantity (- Refund)' hides which units were refunded, they became one final-sale "
        "line, 'Refunded items'. Export the column 'Quantity' to avoid this."
    )
    hidden = {"name": "Refunded items", "quantity": 1, "kept": 0, "final_sale": True}
    lines.append(hidden | {"unit_price_minor": missing})
    return 0


ADVANCED_ORDER_EXPORT = Layout(
    name="WooCommerce's Advanced Order Export",
    columns={
        "id": ("Order Number", "Order ID"),
        "status": ("Order Status",),
        "placed_at": ("Order Date",),
        "fulfilled_at": ("Completed Date",),
        "customer_email": ("Email (Billing)", "Customer User Email"),
        "currency": ("Currency", "Order Currency"),
        "payment_method": ("Payment Method Title", "Payment Method"),
        "reference": ("Transaction ID",),
        "discount": ("Cart Discount Amount",),
        "shipping": ("Order Shipping Amount",),
        "shipping_tax": ("Order Shipping Tax Amount",),
        "fees": ("Total Fee", "Order Total Fee"),
        "fee_name": ("Fee Name",),
        "line1": ("Address 1 (Shipping)", "Address 1&2 (Shipping)"),
        "line2": ("Address 2 (Shipping)",),
        "city": ("City (Shipping)",),
        "region": ("State Code (Shipping)", "State Name (Shipping)"),
        "postal_code": ("Postcode (Shipping)", "Zip (Shipping)"),
        "country": ("Country Code (Shipping)", "Country Name (Shipping)"),
        "shipping_method": ("Shipping Method Title", "Shipping Method"),
        "refunded": ("Order Refund Amount",),
        "total": ("Order Total Amount",),
        "tax": ("Order Total Tax Amount",),
        "name": ("Item Name", "Product Name", "Name"),
        "product_id": ("Product Id",),
        "variant_id": ("Variation Id",),
        "sku": ("SKU",),
        "category": ("Category", "Categories", "Product Category"),
        "quantity": ("Quantity", "Quantity (- Refund)"),
        "kept": ("Quantity (- Refund)",),
        "unit_price": ("Item Cost",),
    },
    required=("id", "status", "customer_email", "total", "name", "quantity", "unit_price"),
    amounts=("unit_price", "total", "shipping", "tax", "discount", "refunded"),
    dates=("placed_at", "fulfilled_at"),
    read=_read,
    names_order_once=True,
)
