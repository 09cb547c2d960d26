"""WooCommerce's Advanced Order Export: one row for each item, priced after discounts."""

from itertools import combinations_with_replacement, islice

from countersign_refunds.importing import woocommerce
from countersign_refunds.importing.rows import Fields, Layout, OrderRows
from countersign_refunds.importing.totals import absorb_rounding, add_tax, mismatch, value_of

_MOST_UNITS_RESTORED = 12
_MOST_TRIES = 5000


def _read(order: OrderRows, currency: str) -> Fields | None:
    if woocommerce.is_draft(order):
        return None
    lines: list[Fields] = [
        {
            "name": row.text("name"),
            "quantity": row.count("quantity"),
            "unit_price_minor": row.amount("unit_price", currency),
        }
        for row in order.rows
        if row.text("name") or row.text("unit_price")  # a second coupon has a row to itself
    ]
    total, tax = order.amount("total", currency), order.amount("tax", currency)
    shipping_tax = min(tax, order.amount("shipping_tax", currency))
    fees = order.amount("fees", currency, signed=True)
    shipping = order.amount("shipping", currency) + max(0, fees)
    refunded = abs(order.amount("refunded", currency, signed=True))
    discount = max(0, -fees)
    if fees > 0:
        order.note("Duties and fees were counted with shipping.")

    missing = total - tax - shipping + discount - sum(map(value_of, lines))
    rounding = sum(line["quantity"] for line in lines) // 2
    if missing < 0 and -missing == order.amount("discount", currency):
        discount -= missing
    elif missing == -tax and tax:
        order.note("Where the total shows that prices include tax, none was added to them.")
        tax = shipping_tax = 0
    else:
        if rounding < missing <= refunded + rounding and _counts_less_refunds(order):
            missing = _restore_refunded(order, lines, missing)
            rounding = sum(line["quantity"] for line in lines) // 2
        if abs(missing) > rounding:
            raise mismatch(order, total, total - missing, currency)
        absorb_rounding([line for line in lines if line["quantity"]], missing)
    lines = [line for line in lines if line["quantity"]]
    if tax > shipping_tax:
        order.note("Each order's tax was spread over its taxable items by value.")
        add_tax(lines, tax - shipping_tax)
    return woocommerce.progress(order, total, refunded) | {
        "lines": lines,
        "discount_minor": discount,
        "shipping_minor": shipping + shipping_tax,
    }


def _counts_less_refunds(order: OrderRows) -> bool:
    return "refund" in order.rows[0].table.titles["quantity"].lower()


def _restore_refunded(order: OrderRows, lines: list[Fields], missing: int) -> int:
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
    lines.append(
        {"name": "Refunded items", "quantity": 1, "unit_price_minor": missing, "final_sale": True}
    )
    return 0


ADVANCED_ORDER_EXPORT = Layout(
    name="WooCommerce's Advanced Order Export",
    columns={
        "id": ("Order Number", "Order ID"),
        "status": ("Order Status",),
        "placed_at": ("Order Date",),
        "delivered_at": ("Completed Date",),
        "customer_email": ("Email (Billing)", "Customer User Email"),
        "currency": ("Currency", "Order Currency"),
        "payment_method": ("Payment Method Title", "Payment Method"),
        "reference": ("Transaction ID",),
        "discount": ("Cart Discount Amount",),
        "shipping": ("Order Shipping Amount",),
        "shipping_tax": ("Order Shipping Tax Amount",),
        "fees": ("Total Fee", "Order Total Fee"),
        "refunded": ("Order Refund Amount",),
        "total": ("Order Total Amount",),
        "tax": ("Order Total Tax Amount",),
        "name": ("Item Name", "Product Name"),
        "quantity": ("Quantity", "Quantity (- Refund)"),
        "unit_price": ("Item Cost",),
    },
    required=("id", "status", "customer_email", "total", "name", "quantity", "unit_price"),
    amounts=("unit_price", "total", "shipping", "tax", "discount", "refunded"),
    dates=("placed_at", "delivered_at"),
    read=_read,
    names_order_once=True,
)
