"""What is approved and waits for the shop: money, store credit, tasks and returns."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from countersign_approvals.api.payouts import payout_page
from countersign_approvals.api.results import Paging
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.console.pages import PageRoute, Pages, Viewer
from countersign_approvals.payouts import tracking
from countersign_approvals.tables import approvals
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import PayoutStatus
from countersign_runtime.http.internal import Peer

Cursor = Annotated[str, Query(pattern=r"^[0-9]{0,18}$")]


def to_do_page(pages: Pages, store: Store, refunds: Peer) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/to-send")
    async def to_do(viewer: Viewer, cursor: Cursor = "", returns: Cursor = "") -> HTMLResponse:
        # In the order that a payout moves in, and the later status wins, so that one which moves
        # meanwhile is listed once.
        awaited = await payout_page(store, refunds, Paging(returns), PayoutStatus.AWAITING_RETURN)
        ready = await payout_page(store, refunds, Paging(cursor), PayoutStatus.TO_SEND)
        payouts = {payout.id: payout for payout in (*awaited.items, *ready.items)}
        async with store.reading() as db:
            total = await tracking.count_to_send(db)
            rows = await db.execute(select(approvals).where(approvals.c.id.in_(payouts)))
        return pages.render(
            "to_do",
            viewer,
            total=total,
            payouts=payouts.values(),
            requests={row["id"]: Approval.model_validate(row).in_part() for row in rows.mappings()},
            next_ready=ready.next,
            next_awaited=awaited.next,
        )

    return router
