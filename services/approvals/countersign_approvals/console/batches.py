"""The summary that comes before approving several requests."""

import asyncio
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.batches import MOST_AT_ONCE, totals_of
from countersign_approvals.console.pages import CannotShow, PageRoute, Pages, Viewer, if_reachable
from countersign_approvals.queue import notes
from countersign_approvals.queue.waiting import View
from countersign_approvals.unit_of_work import Store
from countersign_runtime.http.internal import Peer


class Ticked(View):
    id: list[UUID] = []


def batch_page(pages: Pages, store: Store, refunds: Peer) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/console/approve")
    async def summary(viewer: Viewer, ticked: Annotated[Ticked, Query()]) -> HTMLResponse:
        ids = list(dict.fromkeys(ticked.id))
        if len(ids) > MOST_AT_ONCE:
            raise CannotShow(422, f"Approve at most {MOST_AT_ONCE} requests at once.")
        async with store.reading() as db:
            found = [await decisions.find(db, id) for id in ids]
            noted = await notes.on_items(db, ids)
        requests = [each for each in found if isinstance(each, Approval)]
        ready = [each for each in requests if not each.refusal_for(viewer.reviewer)]
        contexts = await asyncio.gather(
            *(if_reachable(refunds, "/approval-order", approval_id=each.id) for each in ready)
        )
        return pages.render(
            "batch",
            viewer,
            ready=list(zip(ready, contexts, strict=True)),
            left_out=[each for each in requests if each not in ready],
            totals=totals_of(ready),
            notes=noted,
            back=f"/console{ticked.query(id=[])}",
        )

    return router
