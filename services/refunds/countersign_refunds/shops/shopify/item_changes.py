"""Swaps unshipped items with an order edit.

An edit is staged, its id is stored, and only then is it committed. Staging changes nothing, so it
can be tried again. A commit whose answer is lost is looked for among the order's lines.
"""

from collections import Counter

from countersign_contracts.base import Frozen
from countersign_contracts.requests import LineTerms
from countersign_refunds.shops.live.jobs import Absent, ByHand, Job, Outcome, Pending, Unknown
from countersign_refunds.shops.shopify import refunding, swaps
from countersign_refunds.shops.shopify.client import Client, Rejected
from countersign_refunds.shops.shopify.lists import gid
from countersign_refunds.shops.shopify.records import AMOUNT, OrderRecord, presented

_BALANCE = f"calculatedOrder {{ id totalOutstandingSet {AMOUNT} }} userErrors {{ message }}"
_BEGIN = f"mutation($id: ID!) {{ orderEditBegin(id: $id) {{ {_BALANCE} }} }}"
_LOWER = f"""mutation($id: ID!, $line: ID!, $quantity: Int!) {{
    orderEditSetQuantity(id: $id, lineItemId: $line, quantity: $quantity, restock: true) {{
        {_BALANCE} }} }}"""
_ADD = f"""mutation($id: ID!, $variant: ID!, $quantity: Int!) {{
    orderEditAddVariant(id: $id, variantId: $variant, quantity: $quantity, allowDuplicates: true) {{
        calculatedLineItem {{ id originalUnitPriceSet {AMOUNT} }} {_BALANCE} }} }}"""
_DISCOUNT = f"""mutation($id: ID!, $line: ID!, $each: MoneyInput!) {{
    orderEditAddLineItemDiscount(
        id: $id, lineItemId: $line, discount: {{fixedValue: $each, description: "As ordered"}}) {{
        {_BALANCE} }} }}"""
_COMMIT = """mutation($id: ID!, $note: String) {
    orderEditCommit(id: $id, notifyCustomer: false, staffNote: $note) {
        userErrors { message } } }"""
_EDITING = "The order is being edited in Shopify."


class _Staged(Frozen):
    id: str
    units_before: dict[str, int]
    committed: bool = False

    def shows_in(self, job: Job, order: OrderRecord) -> bool:
        added = Counter[str | None]()
        for item in order.line_items:
            if item.id not in self.units_before and item.variant:
                added[item.variant.id] += item.quantity
        wanted = Counter[str | None]()
        for line in job.request.terms.lines:
            wanted[line.new_variant_id] += line.quantity
        return wanted <= added

    def pending(self, *, committed: bool) -> Pending:
        return Pending(self.model_copy(update={"committed": committed}).model_dump_json(), _EDITING)


async def carry_out(client: Client, job: Job, order: OrderRecord) -> Outcome:
    staged = _Staged.model_validate_json(job.progress) if job.progress else None
    if staged and (staged.committed or staged.shows_in(job, order)):
        return await swaps.settle(client, job, order, misfit=None)
    if obstacle := _obstacle(job, order, staged):
        return obstacle
    try:
        if staged is None:
            return await _stage(client, job, order)
        await client.change(_COMMIT, id=staged.id, note=job.mark)
    except Rejected as error:
        # An earlier commit, whose answer was lost, may be why this one is refused.
        return (Unknown if staged else ByHand)(f"Shopify does not take the edit: {error}")
    return staged.pending(committed=True)


async def look_for(_client: Client, job: Job, order: OrderRecord) -> Outcome | Absent:
    if job.progress is None:
        return Absent(proven=True)
    staged = _Staged.model_validate_json(job.progress)
    if staged.committed or staged.shows_in(job, order):
        return staged.pending(committed=True)
    return Absent(proven=False)


def _obstacle(job: Job, order: OrderRecord, staged: _Staged | None) -> ByHand | None:
    if order.is_at_the_warehouse:
        return ByHand("A fulfillment service has the order, and must be stopped first.")
    if any(id not in order.lines or order.lines[id].unsent < n for id, n in job.units.items()):
        return ByHand("Shopify no longer has those items waiting to ship.")
    if staged and staged.units_before != _units(order):
        return ByHand("The order's items changed in Shopify while it was being edited.")
    money = refunding.money_back(job, order)
    return money if isinstance(money, ByHand) else None


async def _stage(client: Client, job: Job, order: OrderRecord) -> Outcome:
    begun = (await client.change(_BEGIN, id=order.id))["calculatedOrder"]
    balance = before = order.minor(presented(begun["totalOutstandingSet"]))
    for id, units in job.units.items():
        line, left = gid("CalculatedLineItem", id), order.lines[id].current_quantity - units
        await client.change(_LOWER, id=begun["id"], line=line, quantity=left)
    for swap in job.request.terms.lines:
        balance = await _add(client, begun["id"], swap, order)
    if misfit := swaps.balance_misfit(job, order, balance - before):
        return ByHand(misfit)
    return _Staged(id=begun["id"], units_before=_units(order)).pending(committed=False)


async def _add(client: Client, edit: str, swap: LineTerms, order: OrderRecord) -> int:
    """What the customer would then owe."""
    assert swap.new_variant_id
    variant = gid("ProductVariant", swap.new_variant_id)
    step = await client.change(_ADD, id=edit, variant=variant, quantity=swap.quantity)
    added = step["calculatedLineItem"]
    price = order.minor(presented(added["originalUnitPriceSet"]))
    if each := round(swaps.discount_on(price, order.lines[swap.line_id], order, is_same=False)):
        step = await client.change(
            _DISCOUNT, id=edit, line=added["id"], each=order.money_input(each)
        )
    return order.minor(presented(step["calculatedOrder"]["totalOutstandingSet"]))


def _units(order: OrderRecord) -> dict[str, int]:
    return {item.id: item.current_quantity for item in order.line_items}
