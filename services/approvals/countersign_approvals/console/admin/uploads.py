"""Uploading orders, products and articles."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from countersign_approvals.api.uploads import LIMIT, LIMIT_MB
from countersign_approvals.console.pages import AdminViewer, PageRoute, Pages
from countersign_approvals.tables import audit_log
from countersign_approvals.unit_of_work import Store

RECENT = 10


def upload_page(pages: Pages, store: Store) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/admin/uploads")
    async def uploads(
        viewer: AdminViewer, holds: Literal["orders", "products", "articles"] = "orders"
    ) -> HTMLResponse:
        entries = select(audit_log).filter_by(subject=holds, action=f"{holds}.imported")
        async with store.reading() as db:
            recent = await db.execute(entries.order_by(audit_log.c.position.desc()).limit(RECENT))
        return pages.render(
            "admin/uploads",
            viewer,
            holds=holds,
            recent=recent.all(),
            limit=LIMIT,
            limit_mb=LIMIT_MB,
        )

    return router
