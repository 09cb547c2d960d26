"""A refund, and the cancellation of an order that it leaves empty.

The refund comes first, and the cancellation is asked to refund nothing: it has no idempotency
key, and cannot be undone.
"""

from countersign_refunds.shops.live.jobs import Absent, ByHand, Done, Job, Outcome, Pending, Refused
from countersign_refunds.shops.shopify import refunding
from countersign_refunds.shops.shopify.client import Client, Rejected
from countersign_refunds.shops.shopify.orders import is_tip_line
from countersign_refunds.shops.shopify.records import OrderRecord

_CANCEL = """mutation($id: ID!, $note: String) {
    orderCancel(orderId: $id, reason: CUSTOMER, restock: false, notifyCustomer: false,
        refundMethod: {originalPaymentMethodsRefund: false}, staffNote: $note) {
        jobResult { id } userErrors: orderCancelUserErrors { message } } }"""
_CANCELLATION = """query($id: ID!) {
    node(id: $id) { ... on OrderCancelJobResult { status errors { message } } } }"""
_CANCELLING = "Shopify is cancelling the order."


async def carry_out(client: Client, job: Job, order: OrderRecord) -> Outcome:
    if (refund := refunding.refund_of(job, order)) is None:
        return await _refund(client, job, order)
    outcome = refunding.outcome_of(refund, order)
    if not isinstance(outcome, Done) or not _is_left_to_cancel(job, order):
        return outcome
    try:
        cancellation = await _cancel(client, job, order)
    except Rejected as error:
        failed = f"It was refunded, but Shopify did not cancel the order: {error}"
        return Done(refund.id, f"{outcome.left_to_do} {failed}".strip())
    return Pending(cancellation, _CANCELLING, refund.id)


async def look_for(_client: Client, job: Job, order: OrderRecord) -> Outcome | Absent:
    if (refund := refunding.refund_of(job, order)) is None:
        return Absent(proven=True)
    outcome = refunding.outcome_of(refund, order)
    if isinstance(outcome, Done) and _is_left_to_cancel(job, order):
        return Pending(job.progress or refunding.REFUNDED, _CANCELLING, refund.id)
    return outcome


async def _refund(client: Client, job: Job, order: OrderRecord) -> Outcome:
    cancels = job.request.grant.cancels
    if job.progress:
        return Pending(job.progress, "Shopify does not list the refund yet.")
    if cancels and order.is_at_the_warehouse:
        return ByHand("A fulfillment service has the order, and must be stopped first.")
    if isinstance(money := refunding.money_back(job, order), ByHand):
        return money
    try:
        goods = await refunding.goods_back(client, job, order)
        outcome = await refunding.create(client, job, order, money | goods)
    except Rejected as error:
        return Refused(str(error))
    if isinstance(outcome, Done) and cancels and _units_left(order) <= sum(job.units.values()):
        return Pending(refunding.REFUNDED, _CANCELLING, outcome.refund_id)
    return outcome


async def _cancel(client: Client, job: Job, order: OrderRecord) -> str:
    """The id of the job in which Shopify does it. Asking twice does no harm."""
    if job.progress in (None, refunding.REFUNDED):
        payload = await client.change(_CANCEL, id=order.id, note=job.mark)
        return str(payload["jobResult"]["id"])
    result = (await client.read(_CANCELLATION, id=job.progress))["node"]
    if result is None or result["status"] == "FAILED":
        reasons = (error["message"] for error in (result["errors"] if result else ()))
        raise Rejected(" ".join(reasons) or "It gives no reason.")
    return str(job.progress)


def _is_left_to_cancel(job: Job, order: OrderRecord) -> bool:
    has_shipped = any(each.status == "SUCCESS" for each in order.fulfillments)
    return job.request.grant.cancels and not (
        order.cancelled_at or has_shipped or _units_left(order)
    )


def _units_left(order: OrderRecord) -> int:
    return sum(item.current_quantity for item in order.line_items if not is_tip_line(item))
