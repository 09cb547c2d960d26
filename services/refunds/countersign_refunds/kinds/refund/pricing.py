"""Works out the amount for units that the policy allows, and shows the sum."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_contracts.money import format_money
from countersign_contracts.refunds import BreakdownLine
from countersign_refunds.books.purchase import Purchase, units_in
from countersign_refunds.books.request import Grant, OpenedRequest, Units
from countersign_refunds.orders.amounts import paid_by_line, running_share
from countersign_refunds.orders.order import Line, Order


@dataclass(frozen=True)
class Allowance:
    """What the rule that applies allows."""

    rule: str
    cancels: bool
    percent: int = 100
    shares_shipping: bool = False
    excludes_categories: bool = False


@dataclass(frozen=True)
class Price:
    amount_minor: int
    grant: Grant
    lines: tuple[BreakdownLine, ...]
    adjustments: tuple[BreakdownLine, ...]


def price(
    purchase: Purchase, units: Units, allowance: Allowance, rounded_after: Sequence[OpenedRequest]
) -> Price:
    """A request that still waits can change another's rounding, and nothing else."""
    order = purchase.order
    lines, paid = order.lines_by_id, paid_by_line(order)
    earlier = [*(request.grant for request in rounded_after), *purchase.elsewhere.grants]
    taken = units_in(earlier)
    values = {
        key: running_share(
            paid[key],
            taken=taken[key] + count,
            of=lines[key].quantity,
            granted=sum(grant.values.get(key, 0) for grant in earlier),
        )
        for key, count in units.items()
    }
    shipping = tip = 0
    if allowance.cancels and units == purchase.unrefunded:
        firm = purchase.firm_grants
        shipping = max(0, order.shipping_minor - sum(grant.shipping_minor for grant in firm))
        tip = max(0, order.tip_minor - sum(grant.tip_minor for grant in firm))
    elif allowance.shares_shipping:
        shipping = _share_of_shipping(order, values, earlier, last=units == purchase.unrefunded)

    returned = sum(values.values()) + shipping + tip
    # A tier's percent is of what was paid, which for a deposit is less than the price.
    paid_for = max(0, returned - order.unpaid_minor)
    owed = paid_for * allowance.percent // 100
    deducted = min(owed, purchase.unexplained_minor)
    amount = min(owed - deducted, purchase.balance_minor)
    adjustments = {
        "Shipping": shipping,
        "Tip": tip,
        "Not paid": paid_for - returned,
        f"Not refunded at this notice ({100 - allowance.percent}%)": owed - paid_for,
        "Already returned elsewhere": -deducted,
        "Beyond what was paid": amount - (owed - deducted),
    }
    return Price(
        amount,
        Grant(
            units=units,
            values=values,
            shipping_minor=shipping,
            tip_minor=tip,
            deducted_minor=deducted,
            cancels=allowance.cancels,
        ),
        lines=tuple(
            BreakdownLine(
                label=lines[key].name,
                quantity=count,
                amount_minor=values[key],
                note=_working(lines[key], paid[key], order.currency, allowance),
            )
            for key, count in units.items()
        ),
        adjustments=tuple(
            BreakdownLine(label=label, amount_minor=by) for label, by in adjustments.items() if by
        ),
    )


def _share_of_shipping(
    order: Order, values: dict[str, int], earlier: list[Grant], *, last: bool
) -> int:
    """By value."""
    granted = sum(grant.shipping_minor for grant in earlier)
    goods = order.total_minor - order.shipping_minor - order.tip_minor
    if goods == 0:
        return max(0, order.shipping_minor - granted) if last else 0
    taken = sum(values.values()) + sum(sum(grant.values.values()) for grant in earlier)
    return running_share(order.shipping_minor, taken, goods, granted)


def _working(line: Line, paid: int, currency: str, allowance: Allowance) -> str:
    discount = line.unit_price_minor * line.quantity + line.tax_minor - paid
    parts = [f"{line.quantity} bought at {format_money(line.unit_price_minor, currency)}"]
    if discount:
        parts.append(f"less {format_money(discount, currency)} discount")
    if line.tax_minor:
        parts.append(f"plus {format_money(line.tax_minor, currency)} tax")
    unchecked = allowance.excludes_categories and not line.category
    caution = "; its category is unknown, so check that it can be returned" if unchecked else ""
    return ", ".join(parts) + caution
