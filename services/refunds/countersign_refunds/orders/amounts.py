"""Shares out what was paid so that the parts always add up to the whole."""

from collections.abc import Mapping

from countersign_refunds.orders.order import Order


def spread(total: int, weights: Mapping[str, int]) -> dict[str, int]:
    """In proportion to the weights, with leftover units going to the largest remainders."""
    whole = sum(weights.values()) or 1
    shares = {key: total * weight // whole for key, weight in weights.items()}
    by_remainder = sorted(weights, key=lambda key: (-(total * weights[key] % whole), key))
    for key in by_remainder[: total - sum(shares.values())]:
        shares[key] += 1
    return shares


def paid_by_line(order: Order) -> dict[str, int]:
    """Each line's price, less its share of the order's discount, plus its own tax."""
    lines = order.lines_by_id
    discounts = spread(order.discount_minor, {key: line.value_minor for key, line in lines.items()})
    return {key: line.value_minor - discounts[key] + line.tax_minor for key, line in lines.items()}


def running_share(total: int, taken: int, of: int, granted: int) -> int:
    """What is still owed of `total` once `taken` parts in `of` are returned.

    Rounding the running total down leaves the remainder to the last part.
    """
    return max(0, (total * taken // of if taken < of else total) - granted)
