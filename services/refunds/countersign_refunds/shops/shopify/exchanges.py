"""Exchanges and replacements: a return is opened with the new items, and then processed.

Opening has no idempotency key, so the return carries our mark. Processing can take each unit
only once.
"""

from collections import Counter
from decimal import Decimal

from countersign_contracts.base import Frozen
from countersign_contracts.requests import LineTerms
from countersign_refunds.shops.live.jobs import Absent, ByHand, Job, Outcome, Pending, marked_in
from countersign_refunds.shops.shopify import refunding, swaps
from countersign_refunds.shops.shopify.client import Client, Json, Rejected
from countersign_refunds.shops.shopify.lists import Nested, gid, number_in
from countersign_refunds.shops.shopify.records import OrderRecord

_RETURNABLE = """query($id: ID!) { returnableFulfillments(orderId: $id, first: 5) { nodes {
    returnableFulfillmentLineItems(first: 60) {
        nodes { quantity fulfillmentLineItem { id lineItem { id } } } } } } }"""
_PRICE = "query($id: ID!) { productVariant(id: $id) { id price } }"
_OPEN = """mutation($exchange: ReturnInput!) {
    returnCreate(returnInput: $exchange) { userErrors { message } } }"""
_PROCESS = """mutation($process: ReturnProcessInput!) {
    returnProcess(input: $process) { userErrors { message } } }"""
_RETURNED = Nested("Return", "returnLineItems", "id unprocessedQuantity returnReasonNote", 20, 250)
_SENT = Nested("Return", "exchangeLineItems", "id unprocessedQuantity", 20, 250)
_RETURNS = Nested("Order", "returns", f"id name status {_RETURNED} {_SENT}", 5, 15)
_EXCHANGING = "The exchange is being made in Shopify."


class _Begun(Frozen):
    owed_before_minor: int


async def carry_out(client: Client, job: Job, order: OrderRecord) -> Outcome:
    try:
        if (ours := await _return_of(client, job, order)) is None:
            if job.progress:
                return Pending(job.progress, "Shopify does not list the return yet.")
            return await _open(client, job, order)
    except Rejected as error:
        return ByHand(f"Shopify does not take the exchange: {error}")
    if ours["status"] in ("CANCELED", "DECLINED"):
        return ByHand(f"Its return, {ours['name']}, has been cancelled in Shopify.")
    if job.progress is None or any(_unprocessed(ours).values()):
        return await _process(client, job, order, ours)
    before = _Begun.model_validate_json(job.progress).owed_before_minor
    refund = refunding.refund_of(job, order)
    owed = order.minor(order.total_outstanding_set - (refund.amount if refund else 0))
    return await swaps.settle(client, job, order, swaps.balance_misfit(job, order, owed - before))


async def look_for(client: Client, job: Job, order: OrderRecord) -> Outcome | Absent:
    if job.progress or await _return_of(client, job, order):
        return _pending(job, order)
    return Absent(proven=False)


async def _open(client: Client, job: Job, order: OrderRecord) -> Outcome:
    if order.presentment_currency_code != order.currency_code:
        return ByHand("It was paid in another currency than the shop's prices are in.")
    if isinstance(money := refunding.money_back(job, order), ByHand):
        return money
    exchange = {
        "orderId": order.id,
        "returnLineItems": await _coming_back(client, job, order),
        "exchangeLineItems": [await _going_out(client, s, order) for s in job.request.terms.lines],
    }
    await client.change(_OPEN, exchange=exchange)
    return _pending(job, order)


async def _process(client: Client, job: Job, order: OrderRecord, ours: Json) -> Outcome:
    """The new items then wait to ship. Staff restock the old ones once they have seen them."""
    if any((lines := _unprocessed(ours)).values()):
        process = {"returnId": ours["id"], "notifyCustomer": False} | lines
        try:
            await client.change(_PROCESS, process=process)
        except Rejected as error:
            return ByHand(f"Finish the return {ours['name']} in Shopify, which says: {error}")
    return _pending(job, order)


async def _coming_back(client: Client, job: Job, order: OrderRecord) -> list[Json]:
    parcels = (await client.read(_RETURNABLE, id=order.id))["returnableFulfillments"]["nodes"]
    wanted, lines = Counter(job.units), []
    for shipped in (n for p in parcels for n in p["returnableFulfillmentLineItems"]["nodes"]):
        line = shipped["fulfillmentLineItem"]
        id = number_in(line["lineItem"]["id"])
        if units := min(wanted[id], shipped["quantity"]):
            wanted[id] -= units
            lines.append(
                {
                    "fulfillmentLineItemId": line["id"],
                    "quantity": units,
                    "returnReasonNote": job.mark,
                }
            )
    if wanted.total():
        raise Rejected("Those items were not found among the ones that can be returned.")
    return lines


async def _going_out(client: Client, swap: LineTerms, order: OrderRecord) -> Json:
    old = order.lines[swap.line_id]
    had = old.variant.id if old.variant else None
    wanted = swap.new_variant_id or had
    sold = (
        wanted and (await client.read(_PRICE, id=gid("ProductVariant", wanted)))["productVariant"]
    )
    if not sold:
        raise Rejected(f"{old.name} is no longer in the catalog.")
    line: Json = {"variantId": sold["id"], "quantity": swap.quantity}
    price = order.minor(Decimal(sold["price"]))
    if price and (discount := swaps.discount_on(price, old, order, is_same=wanted == had)):
        percentage = float(100 * discount / price)
        line["appliedDiscount"] = {"description": "As ordered", "value": {"percentage": percentage}}
    return line


async def _return_of(client: Client, job: Job, order: OrderRecord) -> Json | None:
    query = f"query($id: ID!) {{ order(id: $id) {{ id {_RETURNS} }} }}"
    if (found := (await client.read(query, id=order.id))["order"]) is None:
        return None
    await _RETURNS.complete(client, found)
    for each in found["returns"]:
        await _RETURNED.complete(client, each)
        marks = (marked_in(line["returnReasonNote"]) for line in each["returnLineItems"])
        if job.request.approval_id in marks:
            await _SENT.complete(client, each)
            return dict(each)
    return None


def _unprocessed(ours: Json) -> dict[str, list[Json]]:
    return {
        field: [
            {"id": line["id"], "quantity": line["unprocessedQuantity"]}
            for line in ours[field]
            if line["unprocessedQuantity"]
        ]
        for field in (_RETURNED.field, _SENT.field)
    }


def _pending(job: Job, order: OrderRecord) -> Pending:
    begun = _Begun(owed_before_minor=order.minor(order.total_outstanding_set))
    return Pending(job.progress or begun.model_dump_json(), _EXCHANGING)
