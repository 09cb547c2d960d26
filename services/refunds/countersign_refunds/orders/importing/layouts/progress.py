"""How far an exported order has come. No export says that a parcel arrived."""

from countersign_refunds.orders.importing.rows import Fields, Rows
from countersign_refunds.orders.order import Status


def fulfilled(order: Rows, *, ships: bool) -> Fields:
    """What needs no parcel, such as an emailed gift card, is delivered when it is fulfilled."""
    moment = order.moment("fulfilled_at")
    if not ships:
        return {"status": Status.DELIVERED, "delivered_at": moment}
    order.note("The export has no delivery dates, so a fulfilled order counts as shipped.")
    return {"status": Status.SHIPPED, "shipped_at": moment, "untracked": True}


def unknown_status(order: Rows) -> Fields:
    order.misfit(f"The shop gives it the status {order.text('status')[:40]!r}, which is not known.")
    moment = order.moment("fulfilled_at")
    return {"status": Status.SHIPPED if moment else Status.PENDING, "shipped_at": moment}
