"""The search's results, and a customer's story."""

import asyncio
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from countersign_approvals.api.search import Typed
from countersign_approvals.console.pages import PageRoute, Pages, Viewer, if_reachable
from countersign_approvals.records import search, story
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Email, Text
from countersign_runtime.http.internal import Peer

ON_A_PAGE = 50


def customer_pages(pages: Pages, store: Store, refunds: Peer, gateway: Peer) -> APIRouter:
    router = APIRouter(prefix="/console", route_class=PageRoute)

    @router.get("/search")
    async def results(viewer: Viewer, q: Typed = "") -> HTMLResponse:
        found = await search.find(store, refunds, gateway, q) if q.strip() else None
        return pages.render("search", viewer, searched=q.strip(), found=found)

    @router.get("/customers")
    async def customer(
        viewer: Viewer,
        email: Email,
        order: Text = "",
        ticket: UUID | None = None,
        page: Annotated[int, Query(ge=1, le=200)] = 1,
    ) -> HTMLResponse:
        """`order` is shown first, and a request that is started here is told in `ticket`."""
        end = page * ON_A_PAGE
        orders, talks = await asyncio.gather(
            if_reachable(refunds, "/staff-orders", email=email, first=order),
            if_reachable(gateway, "/customer-conversations", email=email, limit=end + 1),
        )
        async with store.reading() as db:
            told = await story.latest(db, email, orders or [], talks or [], end + 1)
        return pages.render(
            "customer",
            viewer,
            email=email,
            ticket=ticket,
            chosen=order,
            orders=orders,
            conversations=talks,
            story=told[end - ON_A_PAGE : end],
            older=page + 1 if len(told) > end else None,
        )

    return router
