"""The queue, and the item that is open beside it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.api.insight import find_photo
from countersign_approvals.api.results import known_id
from countersign_approvals.approvals import decisions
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
from countersign_approvals.queue import queue_items
from countersign_approvals.refusals import Refusal
from countersign_approvals.staff.tour import Tour
from countersign_approvals.tickets import ticketing
from countersign_approvals.unit_of_work import Store
from countersign_contracts.conversation import is_guest
from countersign_runtime.http.internal import Peer

_FINDERS: dict[str, Callable[[AsyncConnection, UUID], Awaitable[Any]]] = {
    "refunds": decisions.find,
    "tickets": ticketing.find,
    "drafts": reviewing.find,
}


def queue_pages(pages: Pages, store: Store, gateway: Peer, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/console", route_class=PageRoute)

    @router.get("")
    async def queue(viewer: ViewerOrTour) -> HTMLResponse:
        async with store.reading() as db:
            items, total = await queue_items.queue(db, viewer.tour)
            to_send = 0 if viewer.tour else await tracking.count_to_send(db)
        shown: dict[str, Any] = {"queue": items, "total": total, "to_send": to_send}
        return pages.render("queue", viewer, item=None, missing=None, **shown)

    @router.get("/conversations/{conversation_id}/photos/{id}")
    async def photo(conversation_id: UUID, id: UUID, viewer: ViewerOrTour) -> Response:
        if viewer.tour and not await _shows_photo(viewer.tour, gateway, conversation_id, id):
            raise NotSignedIn
        if found := await find_photo(gateway, id):
            return found
        raise CannotShow(404, "There is no such photo. It may have been erased.")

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
        asked_about = found.id if kind == "refunds" else None
        customer = found.customer_email if kind == "tickets" and not viewer.tour else None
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
        return pages.render(f"items/{kind}", viewer, **shown, item=found)

    return router


async def _shows_photo(tour: Tour, gateway: Peer, conversation_id: UUID, id: UUID) -> bool:
    conversation = {"id": str(conversation_id)}
    if not tour.shows(conversation_id, await gateway.ask("/conversation-owner", conversation)):
        return False
    messages = await gateway.ask("/transcript", conversation)
    return any(photo["id"] == str(id) for message in messages for photo in message["attachments"])
