"""A new shipping address. Setting it twice does no harm."""

import re

from countersign_contracts.requests import Address
from countersign_refunds.shops.live.jobs import Absent, ByHand, Done, Job, Outcome
from countersign_refunds.shops.shopify.client import Client, Json, Rejected
from countersign_refunds.shops.shopify.records import OrderRecord

_UPDATE = "mutation($order: OrderInput!) { orderUpdate(input: $order) { userErrors { message } } }"
# Shopify overwrites the whole address.
_RECIPIENT = ("firstName", "lastName", "company", "phone")
_REGION_CODE = re.compile(r"[A-Z]{1,3}|[A-Z]{2}-\w{1,3}")


async def carry_out(client: Client, job: Job, order: OrderRecord) -> Outcome:
    if order.shipping_address is None:
        return ByHand("The order has no shipping address in Shopify, and so no recipient.")
    if order.is_at_the_warehouse:
        return ByHand("A fulfillment service has the order, and must be told too.")
    recipient = {name: order.shipping_address[name] for name in _RECIPIENT}
    address = recipient | _place(_asked(job))
    try:
        await client.change(_UPDATE, order={"id": order.id, "shippingAddress": address})
    except Rejected as error:
        return ByHand(f"Shopify does not take the address: {error}")
    return Done()


async def look_for(_client: Client, job: Job, order: OrderRecord) -> Outcome | Absent:
    """Shopify rewrites regions and spaces out postal codes."""
    asked, has = _asked(job), order.shipping_address or {}
    pairs = {
        "address1": asked.line1,
        "address2": asked.line2,
        "city": asked.city,
        "zip": asked.postal_code,
        "countryCodeV2": asked.country,
    }
    if asked.region and _REGION_CODE.fullmatch(asked.region) and has.get("provinceCode"):
        pairs["provinceCode"] = asked.region
    is_set = all(_bare(has.get(name)) == _bare(part) for name, part in pairs.items())
    return Done() if is_set else Absent(proven=True)


def _asked(job: Job) -> Address:
    assert job.request.terms.address
    return job.request.terms.address


def _place(address: Address) -> Json:
    # Only the deprecated field takes a region by its name.
    region = "provinceCode" if _REGION_CODE.fullmatch(address.region or "") else "province"
    return {
        "address1": address.line1,
        "address2": address.line2 or "",
        "city": address.city,
        "zip": address.postal_code,
        "countryCode": address.country,
    } | ({region: address.region} if address.region else {})


def _bare(text: str | None) -> str:
    return "".join(filter(str.isalnum, (text or "").casefold()))
