"""The pages that look back: history, and a turn."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import HTMLResponse, RedirectResponse

from countersign_approvals.api.insight import find_turn
from countersign_approvals.console.pages import (
    CannotShow,
    NotSignedIn,
    PageRoute,
    Pages,
    ViewerOrTour,
)
from countersign_approvals.queue import queue_items
from countersign_approvals.records import history
from countersign_approvals.unit_of_work import Store
from countersign_runtime.http.internal import Peer

ON_A_PAGE = 100
Position = Annotated[int | None, Query(ge=1, lt=2**62)]


def record_pages(pages: Pages, store: Store, gateway: Peer, jaeger_url: str | None) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/")
    async def home() -> RedirectResponse:
        return RedirectResponse("/console")

    @router.get("/console/history")
    async def past_items(
        viewer: ViewerOrTour,
        kind: queue_items.Kind = "refunds",
        status: str = "",
        before: Position = None,
    ) -> HTMLResponse:
        query, standings = history.records(kind, viewer.tour), history.STANDINGS[kind]
        if status and status not in standings:
            raise CannotShow(404, f"No {queue_items.NOUNS[kind]} can have that status.")
        if status:
            query = query.where(standings[status])
        if before:
            query = query.where(query.selected_columns.position < before)
        async with store.reading() as db:
            items = await history.read(db, query, ON_A_PAGE + 1)
        return pages.render(
            "history",
            viewer,
            kind=kind,
            chosen=status,
            statuses=list(standings),
            items=items[:ON_A_PAGE],
            older=items[ON_A_PAGE - 1].position if items[ON_A_PAGE:] else None,
        )

    @router.get("/console/turns/{id}")
    async def turn(id: str, viewer: ViewerOrTour) -> HTMLResponse:
        try:
            found = await find_turn(gateway, id)
        except HTTPException as missing:
            raise CannotShow(404, missing.detail) from None
        if viewer.tour and not viewer.tour.shows(found["conversation_id"], found["customer_email"]):
            raise NotSignedIn
        return pages.render("turn", viewer, turn=found, jaeger_url=jaeger_url)

    return router
