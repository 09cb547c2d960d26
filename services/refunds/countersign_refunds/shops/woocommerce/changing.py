"""A new address, or another variation of an item. Both are safe to ask for again."""

from typing import Any

from countersign_contracts.requests import Address
from countersign_refunds.shops.live.jobs import Absent, ByHand, Done, Job, Outcome, Refused, Unknown
from countersign_refunds.shops.woocommerce.client import Client, NoAnswer, Rejected
from countersign_refunds.shops.woocommerce.objects import PAID_FIELD, WooOrder
from countersign_refunds.shops.woocommerce.orders import is_paid, repricing

_STOCK = (
    "WooCommerce does not move stock when a line's variation changes, so if it counts this "
    "product's stock, correct it for both variations."
)


async def carry_out(client: Client, job: Job, woo: WooOrder) -> Outcome:
    if address := job.request.terms.address:
        change: dict[str, Any] = {"shipping": _shipping(address)}
    elif why := _why_no_swap(job, woo):
        return ByHand(why)
    else:
        change = {"line_items": _swapped(job, woo)}
    # Either change makes WooCommerce work out the taxes and the total again.
    if is_paid(woo) and not woo.meta(PAID_FIELD):
        change["meta_data"] = [{"key": PAID_FIELD, "value": str(woo.total)}]
    try:
        answer = await client.write("PUT", f"orders/{woo.id}", change)
        changed = WooOrder.model_validate({**answer, "refunds": []})
    except (TypeError, ValueError):
        return Unknown("WooCommerce did not answer with the order.")
    except Rejected as error:
        return Refused(error.words) if error.status < 500 else Unknown(str(error))
    except NoAnswer as error:
        return Unknown(str(error))
    return _done(job, changed)


def look_for(job: Job, woo: WooOrder) -> Outcome | Absent:
    if address := job.request.terms.address:
        wanted = _shipping(address).items()
        is_made = all(_bare(getattr(woo.shipping, part)) == _bare(text) for part, text in wanted)
    else:
        has = {str(item.id): str(item.variation_id) for item in woo.line_items}
        is_made = all(has.get(n.line_id) == n.new_variant_id for n in job.request.terms.lines)
    return _done(job, woo) if is_made else Absent(proven=True)


def _done(job: Job, woo: WooOrder) -> Done:
    swapped = (item for item in woo.line_items if str(item.id) in job.units)
    counts_stock = any(item.meta("_reduced_stock") for item in swapped)
    loose_ends = [repricing(woo), _STOCK if counts_stock else None]
    return Done(left_to_do=" ".join(filter(None, loose_ends)))


def _shipping(address: Address) -> dict[str, str]:
    return {
        "address_1": address.line1,
        "address_2": address.line2 or "",
        "city": address.city,
        "state": address.region or "",
        "postcode": address.postal_code,
        "country": address.country,
    }


def _bare(text: str) -> str:
    """WooCommerce may respace or recase what it is given."""
    return "".join(filter(str.isalnum, text.casefold()))


def _why_no_swap(job: Job, woo: WooOrder) -> str | None:
    if not job.request.grant.frees_when_done:
        return "The price differs, and WooCommerce's API cannot settle that on an order."
    bought = {str(item.id): item.quantity for item in woo.line_items}
    if any(bought.get(line.line_id) != line.quantity for line in job.request.terms.lines):
        return "Only part of a line changes, so it must be split in WooCommerce."
    return None


def _swapped(job: Job, woo: WooOrder) -> list[dict[str, Any]]:
    """The line keeps its id, and what was paid for it."""
    items = {str(item.id): item for item in woo.line_items}
    return [
        {
            "id": (item := items[line.line_id]).id,
            "product_id": item.product_id,
            "variation_id": int(line.new_variant_id or item.variation_id),
            "quantity": item.quantity,
            "subtotal": str(item.subtotal),
            "total": str(item.total),
        }
        for line in job.request.terms.lines
    ]
