"""The policy's editor, and its past revisions."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from countersign_approvals.api.policy import LAST_REVISION, REVISIONS_AT_ONCE, revisions
from countersign_approvals.console.pages import AdminViewer, CannotShow, PageRoute, Pages
from countersign_runtime.http.internal import Peer

RevisionNumber = Annotated[int | None, Query(ge=1, lt=LAST_REVISION)]


def policy_page(pages: Pages, refunds: Peer) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/admin/policy")
    async def policy(
        viewer: AdminViewer,
        load: RevisionNumber = None,
        before: RevisionNumber = None,
        saved: RevisionNumber = None,
    ) -> HTMLResponse:
        newest = await revisions(refunds)
        current = loaded = newest[0] if newest else None
        if load:
            found = await revisions(refunds, before=load + 1, limit=1)
            if not found or (loaded := found[0])["revision"] != load:
                raise CannotShow(404, "The policy has no such revision.")
        history = await revisions(refunds, before) if before else newest
        return pages.render(
            "admin/policy",
            viewer,
            current=current,
            loaded=loaded,
            toml=loaded["toml"] if loaded else await refunds.ask("/staff-policy/starter", {}),
            just_saved=bool(current and current["revision"] == saved),
            history=history,
            has_older=len(history) == REVISIONS_AT_ONCE and history[-1]["revision"] > 1,
        )

    return router
