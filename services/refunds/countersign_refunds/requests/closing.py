"""Frees what a request had reserved, once approvals says that it will not be carried out."""

from countersign_contracts.refunds import ApprovalDecided, ApprovalStatus
from countersign_refunds.books.request import RequestState
from countersign_refunds.store import purchases, requests
from countersign_runtime.store.database import Database


async def note_decision(database: Database, event: ApprovalDecided) -> None:
    """News of an approval changes nothing: only a signed command counts as one."""
    if event.status is ApprovalStatus.APPROVED:
        return
    # It needs no inbox: a decided request never becomes undecided again.
    async with database.transaction() as work:
        purchase = await purchases.lock(work.db, event.order_id)
        if purchase and event.approval_id in (r.approval_id for r in purchase.undecided):
            await requests.move(work.db, event.approval_id, RequestState(event.status))
