"""The page where the team keeps its saved replies."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_approvals.console.pages import PageRoute, Pages, Viewer
from countersign_approvals.tickets import saved_replies
from countersign_approvals.unit_of_work import Store


def saved_replies_page(pages: Pages, store: Store) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/saved-replies")
    async def listing(viewer: Viewer) -> HTMLResponse:
        async with store.reading() as db:
            return pages.render("saved_replies", viewer, replies=await saved_replies.by_title(db))

    return router
