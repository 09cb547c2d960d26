"""Who works here, and in which role."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_approvals.console.pages import AdminViewer, PageRoute, Pages
from countersign_approvals.staff import reviewers
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import Role


def people_page(pages: Pages, store: Store) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/admin/people")
    async def people(viewer: AdminViewer) -> HTMLResponse:
        async with store.reading() as db:
            everyone = await reviewers.everyone(db)
        return pages.render("admin/people", viewer, people=everyone, roles=list(Role))

    return router
