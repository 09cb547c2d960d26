"""Turns an export's hints of which units were refunded into a refund that names them."""

from collections.abc import Mapping

from countersign_refunds.orders.amounts import spread
from countersign_refunds.orders.importing.layouts.totals import value_of
from countersign_refunds.orders.importing.rows import Fields
from countersign_refunds.orders.order import ALL_REFUNDS, derived_line_ids

Units = Mapping[int, int]
"""How many units of the line in each place."""


def worth(lines: list[Fields], units: Units, discount: int) -> int:
    """What was paid for them, with tax and less their share of the order's discount."""
    shares = spread(discount, {str(place): value_of(line) for place, line in enumerate(lines)})
    return sum(
        (value_of(line) - shares[str(place)] + line.get("tax_minor", 0))
        * units.get(place, 0)
        // line["quantity"]
        for place, line in enumerate(lines)
    )


def refund_of(lines: list[Fields], units: Units, amount: int) -> list[Fields]:
    """The order's `refunds`."""
    if not amount or not any(units.values()):
        return []
    ids = derived_line_ids([(line["name"], line["unit_price_minor"]) for line in lines])
    named = [{"line_id": ids[place], "quantity": n} for place, n in units.items() if n]
    return [{"id": ALL_REFUNDS, "amount_minor": amount, "lines": named}]
