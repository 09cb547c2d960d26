"""How the shop's support is going."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_approvals.api.insight import Days
from countersign_approvals.console.pages import PageRoute, Pages, Viewer
from countersign_approvals.queue import stats
from countersign_approvals.unit_of_work import Store
from countersign_runtime.http.internal import Peer


def dashboard_pages(pages: Pages, store: Store, gateway: Peer) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/dashboard")
    async def dashboard(viewer: Viewer, days: Days = 30) -> HTMLResponse:
        return pages.render("dashboard", viewer, stats=await stats.gather(store, gateway, days))

    return router
