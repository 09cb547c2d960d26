"""Records what a person says of money that the shop was to send itself."""

from countersign_contracts.refunds import PayoutReported, PayoutStatus
from countersign_refunds.books.payout import LEDGER, Payout
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.store import purchases
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.store.database import UnitOfWork

_NOT_YET_RELEASED = (PayoutStatus.AWAITING_RETURN, PayoutStatus.HELD)


async def note_report(recorder: Recorder, report: PayoutReported, work: UnitOfWork) -> None:
    purchase = await purchases.lock(work.db, report.order_id)
    before = purchase.payout(report.approval_id) if purchase else None
    # After a restore, the report can overtake the payout's own command.
    if purchase is None or before is None or before.status in _NOT_YET_RELEASED:
        raise NotYet("the payout that is reported on has not been released")
    if before.status is PayoutStatus.FAILED or before.sent_at:
        return
    if not report.sent and (before.provider, before.status) != (LEDGER, PayoutStatus.TO_SEND):
        raise Unacceptable("only a payout of which nothing has gone can be called off")
    await recorder.record(work, purchase, before, _as_reported(before, report))


def _as_reported(payout: Payout, report: PayoutReported) -> Payout:
    if not report.sent:
        return payout.now(PayoutStatus.FAILED, f"It was called off. {report.note}".strip())
    sent = payout.changed(
        sent_at=report.occurred_at,
        sent_reference=report.reference,
        in_shop_records=report.in_shop_records,
    )
    # A card's part that the bank has returned meanwhile is still to come.
    return sent.now(PayoutStatus.SUCCEEDED) if payout.status is PayoutStatus.TO_SEND else sent
