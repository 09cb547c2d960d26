"""Tells the refunds that were made outside Countersign from ours, and what they were for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.export_totals import ExportTotal, not_ours
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.request import Grant, OpenedRequest, Units
from countersign_refunds.orders.amounts import paid_by_line
from countersign_refunds.orders.order import Order, ShopRefund


class ProviderRefund(Frozen):
    """One that the payment provider has, and that settled no payout here."""

    id: str
    amount_minor: int
    approval_id: UUID | None = None
    """It was made here after all, and a restored backup has forgotten it."""


@dataclass(frozen=True)
class Elsewhere:
    total_minor: int
    grants: tuple[Grant, ...]
    """Of the refunds whose items are known."""
    ids: frozenset[str]
    """Of all those that have one. A forgotten payout is known by its approval's."""
    unexplained_minor: int
    in_doubt_minor: int
    """The part of the total that may be our own payouts, as the shop has recorded them."""


def returned_elsewhere(
    order: Order,
    requests: Sequence[OpenedRequest],
    payouts: Sequence[Payout],
    at_provider: Sequence[ProviderRefund],
    totals: Sequence[ExportTotal],
) -> Elsewhere:
    ours = {id for payout in payouts if payout.may_be_on_record for id in payout.ids}
    asked = {str(request.approval_id): request.grant.units for request in requests}
    at_shop, lookalike_minor = _shops_own(order, asked, payouts, ours)
    at_provider = [refund for refund in at_provider if refund.id not in ours]

    known = {id: (amount, units or asked.get(id)) for id, (amount, units) in at_shop.items()}
    for refund in at_provider:
        if refund.amount_minor and (id := str(refund.approval_id)) in asked.keys() - ours:
            known.pop(refund.id, None)
            known[id] = refund.amount_minor, asked[id]
    explained = [
        (amount, _grant(order, amount, units)) for amount, units in known.values() if units
    ]

    in_totals, totals_in_doubt = not_ours(totals, payouts)
    # The shop and the provider report the same refunds, so their figures are never added.
    reported = max(
        order.refunded_minor,
        in_totals + totals_in_doubt,
        sum(amount for amount, _ in at_shop.values()) + lookalike_minor,
        sum(refund.amount_minor for refund in at_provider),
    )
    # A card's part can fail after the shop has sent the rest.
    stranded = (p for p in payouts if p.status is PayoutStatus.FAILED and p.sent_at)
    total = reported + sum(payout.by_hand_minor for payout in stranded)
    accounted = sum(
        min(amount, sum(g.values.values()) + g.shipping_minor) for amount, g in explained
    )
    return Elsewhere(
        total_minor=total,
        grants=tuple(grant for _, grant in explained),
        ids=frozenset(known),
        unexplained_minor=max(0, total - accounted),
        in_doubt_minor=max(totals_in_doubt, lookalike_minor),
    )


def _shops_own(
    order: Order, asked: dict[str, Units], payouts: Sequence[Payout], ours: set[str]
) -> tuple[dict[str, tuple[int, Units]], int]:
    """The amount and units of each refund that is not ours, and how much may be ours after all.

    The shop may have recorded a payout under an id of its own, or lumped it in with others.
    """
    listed = {refund.id for refund in order.refunds}
    unlisted = [
        payout
        for payout in payouts
        if payout.may_be_on_record
        and payout.amount_minor
        and not payout.ids & listed
        and payout.in_shop_records is not False
    ]
    bought = Counter({key: line.quantity for key, line in order.lines_by_id.items()})
    own, lookalike_minor = {}, 0
    for refund in (refund for refund in order.refunds if refund.id not in ours):
        amount, units = refund.amount_minor, Counter(_units(order, refund))
        for payout in list(unlisted):
            its_units = Counter(asked[str(payout.approval_id)])
            within = bool(its_units) and its_units <= units and payout.amount_minor <= amount
            if not (within or (not units and amount == payout.amount_minor)):
                continue
            no_others = bool(units) and not units + its_units <= bought
            if not (
                payout.in_shop_records
                or (no_others and payout.is_released and not payout.is_to_send)
            ):
                lookalike_minor += payout.amount_minor
            amount, units = amount - payout.amount_minor, units - its_units
            unlisted.remove(payout)
        own[refund.id] = amount, dict(units)
    return own, lookalike_minor


def _units(order: Order, refund: ShopRefund) -> Units:
    """Empty unless all its lines are still on the order."""
    units = Counter[str]()
    for line in refund.lines:
        if line.line_id not in order.lines_by_id:
            return {}
        units[line.line_id] += line.quantity
    return dict(units)


def _grant(order: Order, amount_minor: int, units: Units) -> Grant:
    """What a refund gave beyond its items' worth is taken for shipping, as far as that goes."""
    lines, paid = order.lines_by_id, paid_by_line(order)
    values = {key: paid[key] * n // lines[key].quantity for key, n in units.items() if key in lines}
    beyond = max(0, amount_minor - sum(values.values()))
    return Grant(units=units, values=values, shipping_minor=min(beyond, order.shipping_minor))
