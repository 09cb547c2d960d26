"""Puts an approved request in the shop's own terms."""

from collections.abc import Mapping

from countersign_contracts.requests import Reason
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import Order
from countersign_refunds.shops.live.jobs import Job


def job_for(purchase: Purchase, payout: Payout, at_shop: Order, progress: str | None) -> Job:
    request, ids = purchase.request(payout.approval_id), _shops_ids(purchase.order, at_shop)

    def renamed(by_line: Mapping[str, int]) -> dict[str, int]:
        return {ids.get(id, id): value for id, value in by_line.items()}

    by_line = ("units", "values", "differences")
    grant = request.grant.model_copy(
        update={name: renamed(getattr(request.grant, name)) for name in by_line}
    )
    lines = tuple(
        line.model_copy(update={"line_id": ids.get(line.line_id, line.line_id)})
        for line in request.terms.lines
    )
    terms = request.terms.model_copy(update={"lines": lines})
    are_back = grant.came_back or payout.received_at is not None
    return Job(
        request=request.model_copy(update={"grant": grant, "terms": terms}),
        amount_minor=payout.amount_minor,
        units=grant.units,
        restock=grant.cancels or (are_back and request.reason is not Reason.DAMAGED),
        progress=progress,
    )


def _shops_ids(stored: Order, at_shop: Order) -> dict[str, str]:
    """An order that had requests before the shop was connected keeps its file's line ids."""
    by_name = dict(zip(at_shop.derived_ids, at_shop.lines_by_id, strict=True))
    return {
        id: by_name[name]
        for name, id in zip(stored.derived_ids, stored.lines_by_id, strict=True)
        if id not in at_shop.lines_by_id and name in by_name
    }
