"""One conversation: what was said, where it stands and why, and what it left for the team."""

import asyncio
from uuid import UUID

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from countersign_approvals.api.results import known_id
from countersign_approvals.console.pages import CannotShow, PageRoute, Pages, Viewer
from countersign_approvals.figures import wording
from countersign_approvals.figures.stats import Figures
from countersign_approvals.queue.queue_items import SOURCES
from countersign_approvals.unit_of_work import Store


def conversation_page(pages: Pages, figures: Figures) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/conversations/{id}")
    async def conversation(id: str, viewer: Viewer) -> HTMLResponse:
        wanted = known_id(id)
        found, transcript, items = await asyncio.gather(
            figures.conversation(wanted),
            figures.gateway.ask("/transcript", {"id": str(wanted)}),
            _items_of(figures.store, wanted),
        )
        if found is None:
            raise CannotShow(404, "There is no such conversation. It may have been erased.")
        shown = {"conversation": found, "transcript": transcript, "wording": wording}
        return pages.render("figures/conversation", viewer, 200, **shown, **items)

    return router


async def _items_of(store: Store, id: UUID) -> dict[str, list[object]]:
    items: dict[str, list[object]] = {}
    async with store.reading() as db:
        for kind, source in SOURCES.items():
            its = select(source.table).filter_by(conversation_id=id).order_by(source.since)
            items[kind] = list(await db.execute(its))
    return items
