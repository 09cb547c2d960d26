"""The queue, and the item that is open beside it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.api.insight import find_photo
from countersign_approvals.api.results import known_id
from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.batches import MOST_AT_ONCE
from countersign_approvals.console.pages import (
    CannotShow,
    NotSignedIn,
    PageRoute,
    Pages,
    ViewerOrTour,
    if_reachable,
)
from countersign_approvals.drafts import reviewing
from countersign_approvals.payouts import tracking
from countersign_approvals.queue import notes, queue_items, waiting
from countersign_approvals.queue.waiting import View
from countersign_approvals.refusals import Refusal
from countersign_approvals.staff.assignment import colleagues
from countersign_approvals.staff.sessions import Session
from countersign_approvals.staff.tour import Tour
from countersign_approvals.tickets import saved_replies, ticketing
from countersign_approvals.tickets.ticket import Ticket
from countersign_approvals.unit_of_work import Store
from countersign_contracts.conversation import is_guest
from countersign_runtime.http.internal import Peer

_FINDERS: dict[str, Callable[[AsyncConnection, UUID], Awaitable[Any]]] = {
    "refunds": decisions.find,
    "tickets": ticketing.find,
    "drafts": reviewing.find,
}


def queue_pages(
    pages: Pages, store: Store, gateway: Peer, refunds: Peer, *, demo_mode: bool
) -> APIRouter:
    router = APIRouter(prefix="/console", route_class=PageRoute)

    @router.get("")
    async def queue(viewer: ViewerOrTour, view: Annotated[View, Query()]) -> HTMLResponse:
        async with store.reading() as db:
            shown = await _queue(db, view, viewer)
            to_send = 0 if viewer.tour else await tracking.count_to_send(db)
        return pages.render("queue", viewer, item=None, missing=None, to_send=to_send, **shown)

    @router.get("/conversations/{conversation_id}/photos/{id}")
    async def photo(conversation_id: UUID, id: UUID, viewer: ViewerOrTour) -> Response:
        if viewer.tour and not await _shows_photo(viewer.tour, gateway, conversation_id, id):
            raise NotSignedIn
        if found := await find_photo(gateway, id):
            return found
        raise CannotShow(404, "There is no such photo. It may have been erased.")

    @router.get("/{source}/{id}")
    async def item(
        source: queue_items.Kind, id: str, viewer: ViewerOrTour, view: Annotated[View, Query()]
    ) -> HTMLResponse:
        async with store.reading() as db:
            shown = await _queue(db, view, viewer)
            found = await _FINDERS[source](db, known_id(id))
            if not viewer.tour and isinstance(found, Ticket | Approval):
                shown |= await _teamwork(db, found, demo_mode=demo_mode)
        if isinstance(found, Refusal):
            return pages.render("queue", viewer, 404, **shown, item=None, missing=found.detail)
        if viewer.tour and not viewer.tour.shows(found.conversation_id, found.customer_email):
            raise NotSignedIn
        asked_about = found.id if source == "refunds" else None
        customer = found.customer_email if source == "tickets" and not viewer.tour else None
        shown["contact"] = None
        if is_guest(found.customer_email or ""):
            shown["contact"] = contact = await if_reachable(
                gateway, "/conversation-contact", id=found.conversation_id
            )
            customer = contact["email"] if customer and contact and contact["proved"] else None
        shown["transcript"], shown["context"], shown["orders"] = await asyncio.gather(
            if_reachable(gateway, "/transcript", id=found.conversation_id),
            if_reachable(refunds, "/approval-order", approval_id=asked_about),
            if_reachable(refunds, "/staff-orders", email=customer),
        )
        return pages.render(f"items/{source}", viewer, **shown, item=found)

    return router


async def _queue(db: AsyncConnection, view: View, viewer: Session) -> dict[str, Any]:
    queue = await waiting.read(db, view, viewer)
    return {"queue": queue, "total": queue.total, "most_at_once": MOST_AT_ONCE}


async def _teamwork(
    db: AsyncConnection, item: Ticket | Approval, *, demo_mode: bool
) -> dict[str, Any]:
    people, noted = await colleagues(db, demo_mode=demo_mode), await notes.on_item(db, item.id)
    if isinstance(item, Approval):
        return {"notes": noted, "colleagues": [p for p in people if not item.refusal_for(p)]}
    return {"notes": noted, "colleagues": people, "saved_replies": await saved_replies.titles(db)}


async def _shows_photo(tour: Tour, gateway: Peer, conversation_id: UUID, id: UUID) -> bool:
    conversation = {"id": str(conversation_id)}
    if not tour.shows(conversation_id, await gateway.ask("/conversation-owner", conversation)):
        return False
    messages = await gateway.ask("/transcript", conversation)
    return any(photo["id"] == str(id) for message in messages for photo in message["attachments"])
