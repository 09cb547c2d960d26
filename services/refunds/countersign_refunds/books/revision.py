"""What an imported description of an order changes. It may be older than the one that is stored."""

from collections.abc import Iterable
from datetime import datetime

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.elsewhere import ExportTotal
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import Order, Status

_PROGRESS = ("status", "shipped_at", "delivered_at", "untracked", "tracking_number")


def revised(stored: Purchase, described_at: datetime, incoming: Order) -> Purchase:
    """Only a later `updated_at` can take back a refund or a dispatch."""
    before = stored.order
    if incoming.updated_at and before.updated_at and incoming.updated_at < before.updated_at:
        return stored
    if stored.requests:
        incoming = _keeping_line_ids(before, incoming)
    is_newer = incoming.updated_at is not None and incoming.updated_at > described_at
    order = incoming if is_newer else _keeping_facts(before, incoming)
    if order.refunded_in_all_minor == before.refunded_in_all_minor and not is_newer:
        return stored.changed(order=order)
    return stored.changed(order=order, export_total=_export_total(stored, order))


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
    by_size = sorted((*before.refunds, *incoming.refunds), key=lambda refund: refund.amount_minor)
    greatest = {refund.id: refund for refund in by_size}
    in_order = dict.fromkeys(refund.id for refund in (*before.refunds, *incoming.refunds))
    kept = {
        "updated_at": incoming.updated_at or before.updated_at,
        "refunded_minor": max(before.refunded_minor, incoming.refunded_minor),
        "refunded_in_all_minor": max(before.refunded_in_all_minor, incoming.refunded_in_all_minor),
        "refunds": [greatest[id] for id in in_order],
    }
    if _distance(before) > _distance(incoming) >= 0:
        kept |= {name: getattr(before, name) for name in _PROGRESS}
    return Order.model_validate(dict(incoming) | kept)


def _distance(order: Order) -> int:
    """How far goods have come. The last that is heard of an untracked order counts as the end."""
    if order.status is Status.SHIPPED:
        return 2 if order.untracked else 1
    return {Status.PENDING: 0, Status.DELIVERED: 2}.get(order.status, -1)


def _export_total(stored: Purchase, order: Order) -> ExportTotal:
    """The total counts each of our payouts whole or not at all, and none that is made later."""
    total = order.refunded_in_all_minor
    lowered = total < stored.order.refunded_in_all_minor
    known = 0 if lowered else stored.export_total.elsewhere_minor
    sent, unsent = [], []
    for payout in (payout for payout in stored.payouts if payout.is_released):
        if payout.attempted:
            sent.append(payout.card_minor)
        if payout.status is PayoutStatus.SUCCEEDED or payout.sent_at:
            sent.append(payout.by_hand_minor)
        elif payout.is_to_send:
            unsent.append(payout.by_hand_minor)
    not_ours = total - _largest_sum(sent, within=total - known)
    in_doubt = _largest_sum(unsent, within=not_ours - known)
    return ExportTotal(elsewhere_minor=not_ours - in_doubt, in_doubt_minor=in_doubt)


def _largest_sum(amounts: Iterable[int], within: int) -> int:
    sums = {0}
    for amount in amounts:
        sums |= {total + amount for total in sums if total + amount <= within}
    return max(sums)
