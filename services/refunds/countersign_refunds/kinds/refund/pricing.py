"""Works out the amount for units that the policy allows, and shows the sum."""

from collections.abc import Sequence
from dataclasses import dataclass

from countersign_contracts.money import format_money
from countersign_contracts.refunds import BreakdownLine
from countersign_refunds.books.purchase import units_in
from countersign_refunds.books.request import Grant, Units
from countersign_refunds.kinds.kind import Case
from countersign_refunds.kinds.refund.allowance import Allowance
from countersign_refunds.orders.amounts import paid_by_line, running_share
from countersign_refunds.orders.order import Line, Order
from countersign_refunds.orders.phrases import listed


@dataclass(frozen=True)
class Price:
    amount_minor: int
    fees_minor: int
    is_capped: bool
    """By what is left of the payment."""
    grant: Grant
    lines: tuple[BreakdownLine, ...]
    adjustments: tuple[BreakdownLine, ...]


def price(case: Case, units: Units, allowance: Allowance) -> Price:
    """A request that still waits can change another's rounding, and nothing else."""
    purchase, order = case.purchase, case.order
    is_whole = units == purchase.unrefunded
    lines, paid = order.lines_by_id, paid_by_line(order)
    earlier = [request.grant for request in case.rounded_after if request.is_refund]
    earlier += purchase.elsewhere.grants
    taken = units_in(earlier)
    values = {
        id: running_share(
            paid[id],
            taken=taken[id] + count,
            of=lines[id].quantity,
            granted=sum(grant.values.get(id, 0) for grant in earlier),
        )
        for id, count in units.items()
    }
    firm, rules = purchase.firm_grants, {id: allowance.lines[id] for id in units if allowance.lines}
    if is_whole and allowance.whole_takes_shipping:
        shipping = max(0, order.shipping_minor - sum(grant.shipping_minor for grant in firm))
    else:
        shipping = _share_of_shipping(order, allowance, values, earlier, last=is_whole)
    tip_left = max(0, order.tip_minor - sum(grant.tip_minor for grant in firm))
    tip = tip_left if is_whole and allowance.cancels else 0

    returned = sum(values.values()) + shipping + tip
    # A tier's percent is of what was paid, which for a deposit is less than the price.
    paid_for = max(0, returned - order.unpaid_minor) if is_whole else returned
    owed = paid_for * allowance.percent // 100
    restocking = sum(values[id] * rule.restocking_percent // 100 for id, rule in rules.items())
    restocking = min(owed, restocking) if allowance.charges_restocking else 0
    fee = min(owed - restocking, allowance.fee_minor)
    after_fees = owed - restocking - fee
    swapped = min(after_fees, sum(_returned_in_swaps(case, id) for id in units))
    deducted = min(after_fees - swapped, purchase.unexplained_minor) if is_whole else 0
    beyond = max(0, after_fees - swapped - deducted - purchase.balance_minor)
    adjustments = {
        "Shipping": shipping,
        "Tip": tip,
        "Not paid": paid_for - returned,
        f"Not refunded at this notice ({100 - allowance.percent}%)": owed - paid_for,
        "Restocking": -restocking,
        "Return fee": -fee,
        "Already returned in a swap": -swapped,
        "Already returned elsewhere": -deducted,
        "Beyond what is left of the payment": -beyond,
    }
    return Price(
        after_fees - swapped - deducted - beyond,
        restocking + fee,
        beyond > 0,
        Grant(
            units=units,
            values=values,
            shipping_minor=shipping,
            tip_minor=tip,
            deducted_minor=deducted,
            cancels=allowance.cancels,
            awaits_return=any(rule.refund_on == "receipt" for rule in rules.values()),
        ),
        lines=tuple(
            BreakdownLine(
                label=lines[id].name,
                quantity=count,
                amount_minor=values[id],
                note=_working(lines[id], paid[id], order.currency)
                + (_caution(rules[id].unknowns) if allowance.charges_restocking else ""),
            )
            for id, count in units.items()
        ),
        adjustments=tuple(
            BreakdownLine(label=label, amount_minor=by) for label, by in adjustments.items() if by
        ),
    )


def _returned_in_swaps(case: Case, id: str) -> int:
    if not (count := case.swapped_before(id)):
        return 0
    swaps = case.purchase.swaps_done
    swapped = min(units_in(swaps)[id], case.order.lines_by_id[id].quantity)
    return sum(grant.differences.get(id, 0) for grant in swaps) * count // swapped


def _share_of_shipping(
    order: Order, allowance: Allowance, values: dict[str, int], earlier: list[Grant], *, last: bool
) -> int:
    """By value, for the lines whose rule gives one."""
    sharing = {id for id, rule in allowance.lines.items() if rule.refund_shipping}
    if sharing.isdisjoint(values):
        return 0
    granted = sum(grant.shipping_minor for grant in earlier)
    goods = order.total_minor - order.shipping_minor - order.tip_minor
    if goods == 0:
        return max(0, order.shipping_minor - granted) if last else 0
    returned = (values, *(grant.values for grant in earlier))
    taken = sum(value for each in returned for id, value in each.items() if id in sharing)
    return running_share(order.shipping_minor, taken, goods, granted)


def _working(line: Line, paid: int, currency: str) -> str:
    discount = line.unit_price_minor * line.quantity + line.tax_minor - paid
    parts = [f"{line.quantity} bought at {format_money(line.unit_price_minor, currency)}"]
    if discount:
        parts.append(f"less {format_money(discount, currency)} discount")
    if line.tax_minor:
        parts.append(f"plus {format_money(line.tax_minor, currency)} tax")
    return ", ".join(parts)


def _caution(unknowns: Sequence[str]) -> str:
    if not unknowns:
        return ""
    verb = "is" if len(unknowns) == 1 else "are"
    return f"; its {listed(unknowns)} {verb} unknown, so check that the usual terms apply"
