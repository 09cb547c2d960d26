"""The pause and the daily caps."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_approvals.console.pages import AdminViewer, PageRoute, Pages
from countersign_approvals.payouts import controls
from countersign_approvals.unit_of_work import Store


def payout_controls_page(pages: Pages, store: Store) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/admin")
    async def payouts(viewer: AdminViewer) -> HTMLResponse:
        async with store.reading() as db:
            return pages.render("admin/payouts", viewer, controls=await controls.current(db))

    return router
