"""An order as it stands, where its last import does not say all."""

from collections.abc import Sequence

from countersign_refunds.books.payout import LEDGER
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.catalog import Product, completed
from countersign_refunds.orders.order import Order


def with_changes_made(purchase: Purchase) -> Purchase:
    """A task that is marked as done holds until an import says something new.

    A change that was made through a live shop's API is in that shop's own order.
    """
    by_api = {payout.approval_id for payout in purchase.payouts if payout.provider != LEDGER}
    done = [
        r for r in purchase.requests if r.is_done and not (r.is_refund or r.approval_id in by_api)
    ]
    if not done:
        return purchase
    order = purchase.order
    for request in done:
        grant, fields = request.grant, order.model_dump(mode="json")
        if all(fields[name] == value for name, value in grant.before.items()):
            fields |= grant.after
        for line, id in zip(fields["lines"], order.lines_by_id, strict=True):
            for swap in request.terms.lines if grant.frees_when_done else ():
                is_whole = (swap.line_id, swap.quantity) == (id, line["quantity"])
                if is_whole and line["variant_id"] in (None, swap.variant_id):
                    line |= {"variant_id": swap.new_variant_id, "options": {}}
        order = Order.model_validate(fields)
    return purchase.changed(order=order)


def with_catalog(purchase: Purchase, products: Sequence[Product]) -> Purchase:
    if not products:
        return purchase
    lines = [completed(line, products) for line in purchase.order.lines]
    bought = {line.product_id for line in lines}
    return purchase.changed(
        order=Order(**dict(purchase.order) | {"lines": lines}),
        products=[product for product in products if product.id in bought],
    )
