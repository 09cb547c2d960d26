"""The arithmetic that the CSV layouts share, in minor units."""

import re
from collections.abc import Sequence

from countersign_contracts.money import format_money
from countersign_refunds.orders.amounts import spread
from countersign_refunds.orders.importing.rows import Fields, Rows

_STRIPE_REFERENCE = re.compile(r"\b(?:pi|ch|py)_\w+")
_GIFT_CARD = re.compile(r"gift[ _-]?card|store[ _-]?credit", re.IGNORECASE)
_CARD = re.compile(r"card|stripe|shopify.payments|woo.*payments", re.IGNORECASE)


def value_of(line: Fields) -> int:
    return int(line["unit_price_minor"] * line["quantity"] - line.get("discount_minor", 0))


def add_tax(lines: list[Fields], tax: int, taxable: Sequence[bool] = ()) -> None:
    """Spreads an order's tax over its taxable lines by value, to the cent."""
    if not tax:
        return
    values = {str(place): max(0, value_of(line)) for place, line in enumerate(lines)}
    taxed = {key: value for key, value in values.items() if not taxable or taxable[int(key)]}
    choices = (taxed, values, dict.fromkeys(values, 1))
    weights = next((choice for choice in choices if any(choice.values())), {})
    for key, share in spread(tax, weights).items():
        lines[int(key)]["tax_minor"] = lines[int(key)].get("tax_minor", 0) + share


def absorb_rounding(lines: list[Fields], difference: int) -> None:
    """Changes the lines' value by the few cents that rounded prices gained or lost."""
    weights = {
        str(place): line["quantity"] * bool(value_of(line)) for place, line in enumerate(lines)
    }
    for key, share in spread(abs(difference), weights).items():
        line = lines[int(key)]
        set_value(line, value_of(line) + (share if difference > 0 else -share))


def set_value(line: Fields, value: int) -> None:
    line["unit_price_minor"] = max(line["unit_price_minor"], -(-value // line["quantity"]))
    line["discount_minor"] = line["unit_price_minor"] * line["quantity"] - value


def payments(order: Rows, amount: int) -> list[Fields]:
    """An export's one payment. Only Stripe's references are kept, as no other can be refunded."""
    named = order.text("payment_method")
    if amount <= 0:
        return []
    if _GIFT_CARD.search(named):
        if re.search("[+,]", named):
            order.doubt("A gift card paid part of it, but the export does not say how much.")
        return [{"method": "gift_card", "amount_minor": amount}]
    stripe = _STRIPE_REFERENCE.search(f"{order.text('reference')} {order.text('references')}")
    method = "card" if stripe or not named or _CARD.search(named) else named.lower()
    return [{"method": method, "amount_minor": amount, "reference": stripe and stripe[0]}]


def mismatch(total: int, computed: int, currency: str) -> str:
    return (
        f"Its total is {format_money(total, currency)}, but its items, discounts, "
        f"shipping and tax come to {format_money(computed, currency)}."
    )


def no_items(order: Rows, total: int) -> list[Fields]:
    """One line in their place, so that the customer can still ask about the order."""
    order.misfit("The export lists no items for it.")
    return [{"name": "Unlisted items", "quantity": 1, "unit_price_minor": max(0, total)}]
