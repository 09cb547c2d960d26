"""What an imported description of an order changes. It may be older than the one that is stored."""

from collections.abc import Sequence
from datetime import datetime

from countersign_refunds.books.export_totals import ExportTotal
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import ALL_REFUNDS, Order, ShopRefund, Status

_PROGRESS = ("status", "shipped_at", "delivered_at", "untracked", "tracking_number")


def revised(
    stored: Purchase, described_at: datetime, incoming: Order, at: datetime, *, first_hand: bool
) -> Purchase:
    """Only the shop itself, or a later `updated_at`, can take back a refund or a dispatch."""
    before, dated = stored.order, incoming.updated_at
    if not first_hand and dated and before.updated_at and dated < before.updated_at:
        return stored
    if stored.requests:
        incoming = _keeping_line_ids(before, incoming)
    is_newer = first_hand or (dated is not None and dated > described_at)
    order = incoming if is_newer else _keeping_facts(before, incoming)
    if order.refunded_in_all_minor == before.refunded_in_all_minor:
        return stored.changed(order=order)
    # A shop whose `updated_at` stood still has not said when the total changed.
    as_of = incoming.updated_at if incoming.updated_at != before.updated_at else None
    total = ExportTotal(total_minor=order.refunded_in_all_minor, seen_at=at, as_of=as_of)
    return stored.changed(order=order, export_totals=[*stored.export_totals, total])


def _keeping_line_ids(before: Order, incoming: Order) -> Order:
    """Requests name lines by id. A line whose id alone has changed is known by its name."""
    known = dict(zip(before.derived_ids, before.lines_by_id, strict=True))
    free = set(known.values()) - incoming.lines_by_id.keys()
    ids = {
        id: known[derived] if id not in before.lines_by_id and known.get(derived) in free else id
        for derived, id in zip(incoming.derived_ids, incoming.lines_by_id, strict=True)
    }
    if all(id == kept for id, kept in ids.items()):
        return incoming
    fields = incoming.model_dump()
    for line, id in zip(fields["lines"], ids.values(), strict=True):
        line["id"] = id
    for refunded in (line for refund in fields["refunds"] for line in refund["lines"]):
        refunded["line_id"] = ids[refunded["line_id"]]
    return Order.model_validate(fields)


def _keeping_facts(before: Order, incoming: Order) -> Order:
    kept = {
        "updated_at": incoming.updated_at or before.updated_at,
        "refunded_minor": max(before.refunded_minor, incoming.refunded_minor),
        "refunded_in_all_minor": max(before.refunded_in_all_minor, incoming.refunded_in_all_minor),
        "refunds": _every_refund(before.refunds, incoming.refunds),
    }
    if _distance(before) > _distance(incoming) >= 0:
        kept |= {name: getattr(before, name) for name in _PROGRESS}
    return Order.model_validate(dict(incoming) | kept)


def _every_refund(*lists: tuple[ShopRefund, ...]) -> Sequence[ShopRefund]:
    every = [refund for refunds in lists for refund in refunds]
    if any(refund.id == ALL_REFUNDS for refund in every):
        return max(reversed(lists), key=lambda refunds: sum(r.amount_minor for r in refunds))
    greatest = {refund.id: refund for refund in sorted(every, key=lambda r: r.amount_minor)}
    return [greatest[id] for id in dict.fromkeys(refund.id for refund in every)]


def _distance(order: Order) -> int:
    """How far goods have come. The last that is heard of an untracked order counts as the end."""
    if order.status is Status.SHIPPED:
        return 2 if order.untracked else 1
    return {Status.PENDING: 0, Status.DELIVERED: 2}.get(order.status, -1)
