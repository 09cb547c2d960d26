"""Refunds and cancellations. There is no idempotency key, so no refund is ever asked for twice."""

from collections import Counter
from typing import Any

from countersign_contracts.money import to_major
from countersign_refunds.orders.amounts import spread
from countersign_refunds.shops.live.jobs import (
    Absent,
    ByHand,
    Done,
    Job,
    Outcome,
    Pending,
    Refused,
    Unknown,
    marked_in,
)
from countersign_refunds.shops.live.shop import ShopOrder
from countersign_refunds.shops.woocommerce.client import Client, NoAnswer, Rejected
from countersign_refunds.shops.woocommerce.objects import Item, Refund, WooOrder, minor
from countersign_refunds.shops.woocommerce.orders import ON_DELIVERY, tips

_WITHOUT_A_GATEWAY = {"", "other", "bacs", "cheque", ON_DELIVERY}
_NOT_TO_SHIP = {"cancelled", "refunded"}


async def carry_out(client: Client, job: Job, fresh: ShopOrder) -> Outcome:
    woo: WooOrder = fresh.native
    if job.progress:
        return await _cancel(client, woo, refund_id=job.progress)
    if woo.payment_method in _WITHOUT_A_GATEWAY:
        paid_by = woo.payment_method_title or "other means"
        return ByHand(
            f"It was paid by {paid_by}, which WooCommerce cannot refund. Send the money, and "
            f"record the refund in WooCommerce with the reason “{job.mark}”."
        )
    try:
        made = await client.write("POST", f"orders/{woo.id}/refunds", refund_body(job, woo))
        return _after(Refund.model_validate(made), job, fresh)
    except Rejected as error:
        if error.status < 500:
            return Refused(error.words)
        # One code covers a gateway that said no and one that paid and was not heard.
        is_final = error.code == "woocommerce_rest_cannot_create_order_refund"
        return Unknown(f"WooCommerce could not make the refund: {error.words}", lasting=is_final)
    except NoAnswer as error:
        return Unknown(str(error))
    except ValueError:
        return Unknown("WooCommerce's answer was not a refund.")


def look_for(job: Job, fresh: ShopOrder) -> Outcome | Absent:
    if job.progress:
        return Absent(proven=True)  # only the cancellation is left, which is safe to repeat
    for refund in fresh.native.refunds:
        if marked_in(refund.reason) == job.request.approval_id:
            return _after(refund, job, fresh)
    # A gateway's error deletes the record, though the gateway may have paid.
    return Absent(proven=False)


def _after(refund: Refund, job: Job, fresh: ShopOrder) -> Outcome:
    id, woo = str(refund.id), fresh.native
    if not refund.refunded_payment:
        return Unknown(f"WooCommerce has recorded the refund {id}, but not that the gateway paid.")
    others = [other for other in fresh.order.refunds if other.id != id]
    returned = Counter(job.units)
    for line in (line for other in others for line in other.lines):
        returned[line.line_id] += line.quantity
    nothing_left = all(returned[id] >= n.quantity for id, n in fresh.order.lines_by_id.items())
    # WooCommerce itself closes an order whose every cent has gone back.
    in_all = job.amount_minor + sum(other.amount_minor for other in others)
    stays_open = in_all < minor(woo.total, woo.currency) and woo.status not in _NOT_TO_SHIP
    if job.request.grant.cancels and nothing_left and stays_open:
        return Pending(id, "The money has gone back, and the order is being cancelled.", id)
    return Done(id)


async def _cancel(client: Client, woo: WooOrder, refund_id: str) -> Outcome:
    if woo.status in _NOT_TO_SHIP:
        return Done(refund_id)
    if woo.date_completed_gmt:
        return Done(refund_id, "The order was completed meanwhile: check whether it was sent.")
    try:
        await client.write("PUT", f"orders/{woo.id}", {"status": "cancelled"})
    except Rejected as error:
        return Done(refund_id, f"Cancel the order in WooCommerce, which said: {error.words}")
    except NoAnswer:
        return Pending(refund_id, "WooCommerce has not confirmed the cancellation.", refund_id)
    return Done(refund_id)


def refund_body(job: Job, woo: WooOrder) -> dict[str, Any]:
    """The amount is shared out over items, shipping and their taxes, for the shop's books."""
    grant, currency = job.request.grant, woo.currency
    gratuities = tips(woo)
    fees = [fee for fee in woo.fee_lines if fee.total > 0 and fee not in gratuities]
    worth = dict.fromkeys(job.units, 0) | grant.values
    for share, items in (
        (grant.shipping_minor, [*woo.shipping_lines, *fees]),
        (grant.tip_minor, gratuities),
    ):
        worth |= spread(share, {str(item.id): item.paid_minor(currency) for item in items})
    shares = spread(min(job.amount_minor, sum(worth.values())), worth)
    lines = [
        _line(item, job.units.get(id, 0), shares[id], currency)
        for item in (*woo.line_items, *woo.shipping_lines, *woo.fee_lines)
        if shares.get(id := str(item.id)) or id in job.units
    ]
    return {
        "amount": str(to_major(job.amount_minor, currency)),
        "reason": job.mark,
        "line_items": lines,
        "api_refund": True,
        "api_restock": job.restock,
    }


def _line(item: Item, quantity: int, share: int, currency: str) -> dict[str, Any]:
    rates = {str(tax.id): minor(tax.total, currency) for tax in item.taxes if tax.total > 0}
    parts = spread(share, rates | {"net": minor(item.total, currency)})
    amounts = {key: str(to_major(part, currency)) for key, part in parts.items()}
    return {
        "id": item.id,
        "quantity": quantity,
        "refund_total": amounts["net"],
        "refund_tax": [{"id": int(id), "refund_total": amounts[id]} for id in rates],
    }
