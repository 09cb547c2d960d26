"""Sends money back through Shopify, under an idempotency key and with our mark in the note."""

import re
from collections import Counter

from countersign_contracts.money import format_money
from countersign_contracts.requests import Method
from countersign_refunds.payouts.split import is_stored_value
from countersign_refunds.shops.live.jobs import (
    ByHand,
    Done,
    Job,
    Outcome,
    Pending,
    Refused,
    Unknown,
    marked_in,
)
from countersign_refunds.shops.shopify.client import Client, Json, Rejected
from countersign_refunds.shops.shopify.lists import gid
from countersign_refunds.shops.shopify.orders import is_tip_line
from countersign_refunds.shops.shopify.records import AMOUNT, OrderRecord, Refund, presented

REFUNDED = "refunded"

_SUGGEST = f"""query($id: ID!, $lines: [RefundLineItemInput!]) {{
    order(id: $id) {{ suggestedRefund(refundLineItems: $lines) {{
        shipping {{ maximumRefundableSet {AMOUNT} }}
        refundLineItems {{ quantity restockType lineItem {{ id }} location {{ id }} }} }} }} }}"""
_CREATE = f"""mutation($refund: RefundInput!, $key: String!) {{
    refundCreate(input: $refund) @idempotent(key: $key) {{
        refund {{ id note totalRefundedSet {AMOUNT}
            transactions(first: 100) {{ nodes {{ id kind status amountSet {AMOUNT} }} }} }}
        userErrors {{ message }} }} }}"""
# These errors have no code, and mean that an earlier try has reached Shopify.
_KEY_IN_USE = re.compile(r"idempoten|in progress", re.IGNORECASE)


def refund_of(job: Job, order: OrderRecord) -> Refund | None:
    ours = (r for r in order.refunds if marked_in(r.note) == job.request.approval_id)
    return next(ours, None)


def outcome_of(refund: Refund, order: OrderRecord) -> Outcome:
    """A refund is only a record. Its transactions say whether the money went."""
    if refund.is_pending:
        return Pending(REFUNDED, "The payment gateway has not confirmed it yet.", refund.id)
    if not refund.failed:
        return Done(refund.id)
    if not refund.amount:
        return Refused("The payment gateway failed it, though Shopify lists it as a refund.")
    failed = format_money(order.minor(refund.failed), order.presentment_currency_code)
    return Done(refund.id, f"{failed} of it failed at the payment gateway. Send that by hand.")


def money_back(job: Job, order: OrderRecord) -> Json | ByHand:
    """Where the amount goes: to cards first, then to gift cards, and never more than each paid."""
    if not job.amount_minor:
        return {}
    if job.request.terms.method is Method.STORE_CREDIT:
        credit = {"storeCreditRefund": {"amount": order.money_input(job.amount_minor)}}
        return {"refundMethods": [credit]}
    returned = Counter[str]()
    for each in order.transactions:
        if each.kind == "REFUND" and each.parent_transaction and not each.has_failed:
            returned[each.parent_transaction["id"]] += order.minor(each.amount_set)
    payments = [each for each in order.transactions if each.is_payment]
    owed, transactions = job.amount_minor, []
    for payment in sorted(payments, key=lambda each: is_stored_value(each.gateway or "")):
        part = min(owed, order.minor(payment.amount_set) - returned[payment.id])
        if part <= 0:
            continue
        if payment.manual_payment_gateway or not payment.gateway:
            # Shopify would record the refund, and send nothing.
            return ByHand(f"It was paid by {payment.gateway or 'hand'}, outside Shopify.")
        owed -= part
        whither = {"orderId": order.id, "parentId": payment.id, "gateway": payment.gateway}
        transactions.append(whither | {"kind": "REFUND", "amount": order.major(part)})
    if owed:
        return ByHand("Its payments in Shopify have less than that left to refund.")
    return {"transactions": transactions}


async def goods_back(client: Client, job: Job, order: OrderRecord) -> Json:
    """The lines and the shipping that the refund is booked against, and where stock returns."""
    grant = job.request.grant
    restock = "NO_RESTOCK" if not job.restock else "CANCEL" if grant.cancels else "RETURN"
    asked = [_refund_line(id, units, restock) for id, units in job.units.items()]
    if not asked:
        return {}
    found = (await client.read(_SUGGEST, id=order.id, lines=asked))["order"]
    if not (suggestion := found and found["suggestedRefund"]):
        raise Rejected("It cannot refund those items.")
    lines = list(map(_as_suggested, suggestion["refundLineItems"]))
    if sum(line["quantity"] for line in lines) != sum(job.units.values()):
        raise Rejected("Some of those items are no longer there to refund.")
    tips = (item for item in order.line_items if is_tip_line(item) and item.current_quantity)
    if grant.tip_minor:
        lines += [_refund_line(tip.id, tip.current_quantity, "NO_RESTOCK") for tip in tips]
    most = order.minor(presented(suggestion["shipping"]["maximumRefundableSet"]))
    shipping = min(most, _before_tax(grant.shipping_minor, order))
    return {"refundLineItems": lines} | (
        {"shipping": {"amount": order.major(shipping)}} if shipping else {}
    )


async def create(client: Client, job: Job, order: OrderRecord, parts: Json) -> Outcome:
    """`parts` are those of `money_back` and `goods_back`."""
    common = {"orderId": order.id, "currency": order.presentment_currency_code, "note": job.mark}
    try:
        payload = await client.change(
            _CREATE, refund=common | parts | {"notify": False}, key=str(job.request.approval_id)
        )
    except Rejected as error:
        if _KEY_IN_USE.search(str(error)):
            return Unknown(f"Shopify says: {error}")
        raise
    made = payload["refund"]
    lists = {"transactions": made["transactions"]["nodes"], "refundLineItems": []}
    return outcome_of(Refund.model_validate(made | lists), order)


def _refund_line(id: str, units: int, restock: str) -> Json:
    return {"lineItemId": gid("LineItem", id), "quantity": units, "restockType": restock}


def _as_suggested(line: Json) -> Json:
    """Shopify says where each unit can be restocked, if anywhere."""
    plain = {"lineItemId": line["lineItem"]["id"], "quantity": line["quantity"]}
    if not line["location"] or line["restockType"] == "NO_RESTOCK":
        return plain | {"restockType": "NO_RESTOCK"}
    return plain | {"restockType": line["restockType"], "locationId": line["location"]["id"]}


def _before_tax(shipping_minor: int, order: OrderRecord) -> int:
    """Shopify adds shipping's tax itself, unless prices include it."""
    price = sum(order.minor(line.discounted_price_set) for line in order.shipping_lines)
    tax = sum(order.minor(line.tax_lines) for line in order.shipping_lines)
    if order.taxes_included or not price:
        return shipping_minor
    return shipping_minor * price // (price + tax)
