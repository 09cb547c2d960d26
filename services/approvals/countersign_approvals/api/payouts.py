from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from countersign_approvals import spreadsheet
from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.payouts import tracking
from countersign_approvals.payouts.tracking import PAYOUTS, CalledOff, Payout, Sent
from countersign_approvals.unit_of_work import OPERATOR, Store
from countersign_contracts.money import to_major
from countersign_contracts.refunds import PayoutStatus
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

COLUMNS = (
    *(
        "approval_id",
        "status",
        "kind",
        "order_id",
        "customer_email",
        "currency",
        "amount",
        "by_hand",
    ),
    *("approved_by", "approved_at", "reference", "summary", "detail", "warnings"),
)
_UNCHECKED = {"warnings": ["The order cannot be checked for changes just now."]}


def payout_routes(store: Store, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["payouts"])

    @router.get("/payouts")
    async def list_payouts(
        _: SignedIn,
        paging: Annotated[Paging, Depends()],
        conversation_id: str | None = None,
        status: PayoutStatus | None = None,
    ) -> Page[Payout]:
        talk = known_id(conversation_id) if conversation_id else None
        return await payout_page(store, refunds, paging, status, talk)

    @router.get("/payouts.csv", response_class=StreamingResponse)
    async def export(_: SignedIn, status: PayoutStatus = PayoutStatus.TO_SEND) -> StreamingResponse:
        async def csv() -> AsyncIterator[str]:
            yield spreadsheet.header(COLUMNS)
            cursor: str | None = ""
            while cursor is not None:
                page = await payout_page(store, refunds, Paging(cursor), status)
                yield _csv_rows(page.items)
                cursor = page.next

        download = {"Content-Disposition": f'attachment; filename="payouts-{status}.csv"'}
        return StreamingResponse(csv(), media_type="text/csv", headers=download)

    @router.post("/payouts/{approval_id}/sent")
    async def mark_sent(approval_id: str, reviewer: SignedIn, sent: Sent | None = None) -> Payout:
        """Says that the shop has sent the money. The customer is told."""
        async with store.transaction() as work:
            id = known_id(approval_id)
            return accepted(await tracking.mark_sent(work, id, sent or Sent(), by=reviewer.name))

    @router.post("/payouts/{approval_id}/call-off")
    async def call_off(approval_id: str, why: CalledOff, reviewer: SignedIn) -> Payout:
        """Says that the shop will not send it. The payout fails, and a ticket opens."""
        async with store.transaction() as work:
            id = known_id(approval_id)
            return accepted(await tracking.call_off(work, id, why, by=reviewer.name))

    return router


def operator_payout_routes(store: Store) -> APIRouter:
    router = APIRouter()

    @router.post("/payouts/{approval_id}/sent")
    async def mark_sent(approval_id: str, sent: Sent) -> Payout:
        async with store.transaction() as work:
            return accepted(
                await tracking.mark_sent(work, known_id(approval_id), sent, by=OPERATOR)
            )

    return router


async def payout_page(
    store: Store,
    refunds: Peer,
    paging: Paging,
    status: PayoutStatus | None,
    conversation_id: UUID | None = None,
) -> Page[Payout]:
    """Those still to send come with what has happened to their orders since."""
    async with store.reading() as db:
        page = await paging.page(
            db, PAYOUTS, Payout, status=status, conversation_id=conversation_id
        )
    ids = [str(payout.id) for payout in page.items if payout.status is PayoutStatus.TO_SEND]
    try:
        cautions = await refunds.ask("/before-sending", {"ids": ids}) if ids else {}
    except NotYet:
        cautions = dict.fromkeys(ids, _UNCHECKED)
    items = [payout.changed(**cautions.get(str(payout.id), {})) for payout in page.items]
    return Page(items=items, next=page.next)


def _csv_rows(listed: list[Payout]) -> str:
    return spreadsheet.rows(
        (
            *(str(p.id), p.status, p.kind, p.order_id, p.customer_email, p.currency),
            *(to_major(p.amount_minor, p.currency), to_major(p.by_hand_minor, p.currency)),
            *(p.decided_by, p.decided_at.isoformat(timespec="seconds"), p.reference or ""),
            *(p.summary, p.detail, " ".join(p.warnings)),
        )
        for p in listed
    )
