"""The queue, and the item that is open beside it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends
from fastapi.responses import HTMLResponse
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.api.payouts import payout_page
from countersign_approvals.api.results import Paging, known_id
from countersign_approvals.approvals import decisions
from countersign_approvals.console.pages import NotSignedIn, Pages, Viewer, ViewerOrTour
from countersign_approvals.drafts import reviewing
from countersign_approvals.payouts import tracking
from countersign_approvals.queue import queue_items
from countersign_approvals.refusals import Refusal
from countersign_approvals.tickets import ticketing
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import PayoutStatus
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

_FINDERS: dict[str, Callable[[AsyncConnection, UUID], Awaitable[Any]]] = {
    "refunds": decisions.find,
    "tickets": ticketing.find,
    "drafts": reviewing.find,
}


def queue_pages(pages: Pages, store: Store, gateway: Peer, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/console")

    @router.get("")
    async def queue(viewer: ViewerOrTour) -> HTMLResponse:
        async with store.reading() as db:
            items, total = await queue_items.queue(db, viewer.tour)
            to_send = 0 if viewer.tour else await tracking.count_to_send(db)
        shown: dict[str, Any] = {"queue": items, "total": total, "to_send": to_send}
        return pages.render("queue", viewer, item=None, missing=None, **shown)

    @router.get("/to-send")
    async def money_to_send(viewer: Viewer, paging: Annotated[Paging, Depends()]) -> HTMLResponse:
        page = await payout_page(store, refunds, paging, PayoutStatus.TO_SEND)
        async with store.reading() as db:
            total = await tracking.count_to_send(db)
        return pages.render("to_send", viewer, page=page, total=total)

    @router.get("/{kind}/{id}")
    async def item(kind: queue_items.Kind, id: str, viewer: ViewerOrTour) -> HTMLResponse:
        async with store.reading() as db:
            items, total = await queue_items.queue(db, viewer.tour)
            found = await _FINDERS[kind](db, known_id(id))
        shown: dict[str, Any] = {"queue": items, "total": total}
        if isinstance(found, Refusal):
            return pages.render("queue", viewer, 404, **shown, item=None, missing=found.detail)
        if viewer.tour and not viewer.tour.shows(found.conversation_id, found.customer_email):
            raise NotSignedIn
        transcript, context = await asyncio.gather(
            _if_reachable(gateway, "/transcript", "id", found.conversation_id),
            _if_reachable(
                refunds, "/approval-order", "approval_id", found.id if kind == "refunds" else None
            ),
        )
        return pages.render(
            f"items/{kind}", viewer, **shown, item=found, transcript=transcript, context=context
        )

    return router


async def _if_reachable(peer: Peer, path: str, name: str, id: UUID | None) -> Any:
    """A reviewer can work on while another service is down. The page says what is missing."""
    try:
        return await peer.ask(path, {name: str(id)}) if id else None
    except NotYet:
        return None
