"""What every provider does around its call to the outside."""

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts import controls, tickets
from countersign_refunds.payouts.recorder import Recorder
from countersign_refunds.store import payouts, purchases
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database, UnitOfWork

# With the default pauses, about two minutes.
ALERT_AT_ATTEMPT = 8


async def wait_while_paused(work: UnitOfWork) -> None:
    if stop := (await controls.current(work.db)).stop:
        raise NotYet(stop)


async def lock(work: UnitOfWork, seen: Payout) -> tuple[Purchase, Payout]:
    """The payout as it stands now."""
    purchase = await purchases.lock_existing(work.db, seen.order_id)
    return purchase, await payouts.get(work.db, seen.approval_id)


async def note(
    database: Database, recorder: Recorder, seen: Payout, status: PayoutStatus, detail: str
) -> None:
    """Of a payout that is still submitted. If it stays so, the first note opens a ticket."""
    async with database.transaction() as work:
        purchase, before = await lock(work, seen)
        if before.status is not PayoutStatus.SUBMITTED:
            return
        await recorder.record(work, purchase, before, before.now(status, detail))
        if status is PayoutStatus.SUBMITTED and not before.detail:
            work.emit(tickets.stuck(purchase, before, detail))
