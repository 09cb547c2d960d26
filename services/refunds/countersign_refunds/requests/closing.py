"""Frees what a request had reserved, once approvals says that it will not be carried out."""

from uuid import UUID

from countersign_contracts.refunds import ApprovalDecided, ApprovalStatus
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import RequestState
from countersign_refunds.store import purchases, requests
from countersign_runtime.store.database import Database, UnitOfWork


async def note_decision(database: Database, event: ApprovalDecided) -> None:
    # It needs no inbox: a decided request never becomes undecided again.
    if event.status is not ApprovalStatus.APPROVED:
        async with database.transaction() as work:
            if purchase := await purchases.lock(work.db, event.order_id):
                await close(work, purchase, event.approval_id, event.status)


async def close(work: UnitOfWork, locked: Purchase, id: UUID, status: ApprovalStatus) -> None:
    """News of an approval changes nothing: only a signed command counts as one."""
    waits = id in (request.approval_id for request in locked.undecided)
    if waits and status is not ApprovalStatus.APPROVED:
        await requests.move(work.db, id, RequestState(status))
