"""Who works here, in which role, and how they must sign in."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_approvals.console.pages import AdminViewer, PageRoute, Pages
from countersign_approvals.staff import reviewers
from countersign_approvals.staff.reviewers import DEMO_TOUR, DEMO_VISITOR
from countersign_approvals.staff.second_factor import Requirement
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import Role


def people_page(pages: Pages, store: Store, requirement: Requirement) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/admin/people")
    async def people(viewer: AdminViewer) -> HTMLResponse:
        async with store.reading() as db:
            everyone, required = await reviewers.everyone(db), await requirement.is_on(db)
        shown = [each for each in everyone if each.name not in (DEMO_TOUR, DEMO_VISITOR)]
        return pages.render(
            "admin/people", viewer, people=shown, roles=list(Role), required=required
        )

    return router
