"""What an exchange and a change of item share: the new variants, their stock and the difference."""

from collections import Counter
from dataclasses import dataclass

from countersign_contracts.language import _
from countersign_contracts.money import format_money
from countersign_contracts.refunds import BreakdownLine
from countersign_contracts.requests import LineTerms, Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds import goods
from countersign_refunds.kinds.kind import Case, Declined, Entitlement, NeedsPerson, Refusal
from countersign_refunds.orders.amounts import paid_by_line
from countersign_refunds.orders.catalog import Variant
from countersign_refunds.orders.order import Order
from countersign_refunds.orders.phrases import listed


@dataclass(frozen=True)
class Swap:
    line: LineTerms
    variant: Variant | None
    """None for the same again."""
    back_minor: int = 0
    """Negative if the new one costs more."""


def swaps_in(case: Case) -> list[Swap] | Refusal:
    purchase, order = case.purchase, case.order
    doubt = goods.doubt_about(purchase)
    # A refund for no known item may have been for this one.
    doubt = doubt or (NeedsPerson.UNEXPLAINED_REFUND if purchase.unexplained_minor else None)
    if doubt and goods.is_stopped_by(case, doubt):
        return doubt
    for id, count in case.wanted.items():
        if count > (left := case.available.get(id, 0)):
            if id in purchase.swapped:
                return NeedsPerson.EXCHANGED
            return _already_taken(order, id, left)
    swaps = []
    for line in case.request.terms.lines:
        if not isinstance(swap := _swap(case, line), Swap):
            return swap
        swaps.append(swap)
    if order.unpaid_minor and any(swap.back_minor for swap in swaps):
        return NeedsPerson.PARTLY_PAID
    return swaps


def entitlement(
    case: Case, swaps: list[Swap], rule: str, deed: str, *, frees_when_done: bool = False
) -> Entitlement:
    """`deed` is the kind's phrase for swapping an `{item}` for a `{variant}`."""
    order, net = case.order, sum(swap.back_minor for swap in swaps)
    back, due = max(0, min(net, case.purchase.balance_minor)), max(0, -net)
    summary = f"{listed(_deed(swap, deed) for swap in swaps)} ({order.id})"
    if back or due:
        text = _("{swaps} and refund {amount}") if back else _("{swaps}, with {amount} more to pay")
        summary = text.format(swaps=summary, amount=format_money(back or due, order.currency))
    paid, lines, differences = paid_by_line(order), order.lines_by_id, Counter[str]()
    for swap in swaps:
        differences[swap.line.line_id] += swap.back_minor
    return Entitlement(
        rule=rule,
        summary=summary,
        terms=Terms(lines=tuple(swap.line for swap in swaps)),
        amount_minor=back,
        due_minor=due,
        breakdown=tuple(_row(swap, order) for swap in swaps),
        grant=Grant(
            units=case.wanted,
            values={id: paid[id] * n // lines[id].quantity for id, n in case.wanted.items()},
            differences=+differences,
            frees_when_done=frees_when_done and not any(swap.back_minor for swap in swaps),
        ),
        explanation=_("The shop will tell you how to pay the difference.") if due else "",
    )


def as_asked(deed: str, case: Case) -> str:
    wishes = (_wish(case, line, deed) for line in case.request.terms.lines)
    return f"{listed(wishes)} ({case.order.id})"


def _wish(case: Case, asked: LineTerms, deed: str) -> str:
    [listing] = case.order.listing({asked.line_id: asked.quantity})
    product = case.purchase.product_of(case.order.lines_by_id[asked.line_id])
    variant = product.variant(asked.new_variant_id) if product else None
    if asked.new_variant_id and variant is None:
        # An unknown id is unmasked text.
        return _(deed).format(item=listing, variant=_("another variant"))
    return _deed(Swap(listing, variant), deed)


def _swap(case: Case, asked: LineTerms) -> Swap | Refusal:
    order, line = case.order, case.order.lines_by_id[asked.line_id]
    [listing] = order.listing({asked.line_id: asked.quantity})
    product = case.purchase.product_of(line)
    # After a swap the order no longer says which variant the customer has, or what it cost.
    has = None if case.swapped_before(asked.line_id) else line.variant_id
    if asked.new_variant_id in (None, has):
        same = product.variant(has) if product else None
        return (
            _out_of_stock(line.name, same) if same and not same.available else Swap(listing, None)
        )
    if product is None or product.currency != order.currency:
        return NeedsPerson.NOT_IN_CATALOG
    if (variant := product.variant(asked.new_variant_id)) is None:
        text = _("{item} can be swapped only for another variant of the same product.")
        return Declined("another_product", text.format(item=line.name))
    if not variant.available:
        return _out_of_stock(product.name, variant)
    swapped = listing.model_copy(update={"new_variant_id": variant.id})
    if case.swapped_before(asked.line_id):
        return Swap(swapped, variant)
    return Swap(swapped, variant, _difference(order, asked, variant))


def _difference(order: Order, asked: LineTerms, variant: Variant) -> int:
    """Both ways it has the line's tax. A discount lowers what goes back, but not what is due."""
    line, paid = order.lines_by_id[asked.line_id], paid_by_line(order)[asked.line_id]
    at_list = line.unit_price_minor * line.quantity
    saved = (line.unit_price_minor - variant.price_minor) * asked.quantity
    if saved > 0:
        return saved * paid // at_list
    taxed = paid - line.tax_minor
    return -(-saved * paid // taxed) if taxed else saved


def _already_taken(order: Order, line_id: str, left: int) -> Declined:
    if left:
        text = _("Only {count} × {item} is left on {order}, after an earlier request.")
    else:
        text = _("{item} is no longer available on {order}, after an earlier request.")
    name = order.lines_by_id[line_id].name
    return Declined("already_taken", text.format(count=left, item=name, order=order.id))


def _out_of_stock(name: str, variant: Variant) -> Declined:
    if variant.options:
        text = _("Sorry, {item} in {variant} is out of stock.")
    else:
        text = _("Sorry, {item} is out of stock.")
    return Declined("out_of_stock", text.format(item=name, variant=variant.label))


def _deed(swap: Swap, deed: str) -> str:
    if swap.variant:
        return _(deed).format(item=swap.line, variant=swap.variant.label)
    return _("replace {item}").format(item=swap.line)


def _row(swap: Swap, order: Order) -> BreakdownLine:
    line, note = order.lines_by_id[swap.line.line_id], "replaced with the same"
    if swap.variant:
        was, now = (
            format_money(minor, order.currency)
            for minor in (line.unit_price_minor, swap.variant.price_minor)
        )
        old = f"{', '.join(line.options.values())} at {was}" if line.options else was
        note = f"from {old} to {swap.variant.label} ({swap.variant.id}) at {now}"
    return BreakdownLine(
        label=line.name, quantity=swap.line.quantity, amount_minor=swap.back_minor, note=note
    )
