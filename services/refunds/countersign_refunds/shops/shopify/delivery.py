"""How far an order has come. Shopify's "fulfilled" says only that it has left."""

from datetime import datetime
from typing import Any

from countersign_refunds.orders.order import Status
from countersign_refunds.shops.shopify.records import Fulfillment, OrderRecord

_ARRIVED = ("DELIVERED", "PICKED_UP")
_FOLLOWED = (
    *("CARRIER_PICKED_UP", "IN_TRANSIT", "DELAYED", "OUT_FOR_DELIVERY", "ATTEMPTED_DELIVERY"),
    *("READY_FOR_PICKUP", "NOT_DELIVERED", "FAILURE"),
)
_LONGEST_TRACKING = 500


def progress(order: OrderRecord) -> dict[str, Any]:
    """The fields of our `Order`. It is delivered when the last of its parcels is."""
    if order.cancelled_at:
        return {"status": Status.CANCELLED}
    made = [each for each in order.fulfillments if each.status == "SUCCESS"]
    parcels = [each for each in made if each.requires_shipping]
    waits = any(line.unsent and line.requires_shipping for line in order.line_items)
    if not made or (waits and not parcels):
        return {"status": Status.PENDING}
    if not parcels:
        return {"status": Status.DELIVERED, "delivered_at": max(each.created_at for each in made)}
    numbers = dict.fromkeys(t.number for p in parcels for t in p.tracking_info if t.number)
    shipped = {
        "status": Status.SHIPPED,
        "shipped_at": max(parcel.created_at for parcel in parcels),
        "tracking_number": ", ".join(numbers)[:_LONGEST_TRACKING] or None,
    }
    on_their_way = [parcel for parcel in parcels if not _arrival(parcel)]
    if waits or any(parcel.display_status in _FOLLOWED for parcel in on_their_way):
        return shipped
    if on_their_way:
        # No carrier has reported on them, and many never do.
        return shipped | {"untracked": True}
    arrived = max(filter(None, map(_arrival, parcels)))
    return shipped | {"status": Status.DELIVERED, "delivered_at": arrived}


def _arrival(parcel: Fulfillment) -> datetime | None:
    return parcel.delivered_at or (parcel.updated_at if parcel.display_status in _ARRIVED else None)
