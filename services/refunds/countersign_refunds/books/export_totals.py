"""An export gives one total of refunds, ours among them. This tells how much of it is not ours."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout

_CLOCKS_DIFFER = timedelta(minutes=1)


class ExportTotal(Frozen):
    """One for each time that the total changed."""

    total_minor: int
    seen_at: AwareDatetime
    as_of: AwareDatetime | None = None
    """When the shop says that it changed."""

    def may_count(self, payout: Payout) -> bool:
        latest = min(self.seen_at, self.as_of + _CLOCKS_DIFFER if self.as_of else self.seen_at)
        return payout.released_at is not None and payout.released_at <= latest


def not_ours(totals: Sequence[ExportTotal], payouts: Sequence[Payout]) -> tuple[int, int]:
    """What is surely the shop's own, and what may be either. The first falls only with a total."""
    certain = in_doubt = previous = 0
    for export in totals:
        floor = 0 if export.total_minor < previous else certain
        sent, unsure = _parts(export, filter(export.may_count, payouts))
        rest = export.total_minor - _largest_sum(sent, within=export.total_minor - floor)
        in_doubt = _largest_sum(unsure, within=rest - floor)
        certain, previous = rest - in_doubt, export.total_minor
    return certain, in_doubt


def _parts(export: ExportTotal, payouts: Iterable[Payout]) -> tuple[list[int], list[int]]:
    """The amounts that had been sent by then, and those that may have been."""
    sent, unsure = list[int](), list[int]()
    for payout in payouts:
        failed = payout.status is PayoutStatus.FAILED
        if payout.provider_refund_id or (payout.attempted and not failed):
            # A shop's books may or may not show that a refund has failed.
            (unsure if failed else sent).append(payout.card_minor)
        if payout.in_shop_records or (payout.sent_at and payout.sent_at <= export.seen_at):
            sent.append(payout.by_hand_minor)
        elif payout.in_shop_records is None and (payout.sent_at or payout.is_to_send):
            unsure.append(payout.by_hand_minor)
    return sent, unsure


def _largest_sum(amounts: Iterable[int], within: int) -> int:
    """A total counts each payout whole, or not at all."""
    sums = {0}
    for amount in amounts:
        sums |= {total + amount for total in sums if total + amount <= within}
    return max(sums)
