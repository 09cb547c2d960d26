"""The form that starts a request on an order."""

from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from countersign_approvals.console.pages import CannotShow, PageRoute, Pages, Viewer
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import Ticket
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Text
from countersign_contracts.requests import REFUND, Reason
from countersign_runtime.http.internal import Peer

Typed = Annotated[Text, Query(max_length=600)]


def order_pages(pages: Pages, store: Store, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/console/orders", route_class=PageRoute)

    @router.get("/request")
    async def new_request(
        viewer: Viewer,
        order: Typed,
        kind: Typed = REFUND,
        ticket: UUID | None = None,
        as_asked: bool = False,
    ) -> HTMLResponse:
        form = await refunds.ask("/request-form", {"order_id": order})
        if form is None or kind not in form["kinds"]:
            raise CannotShow(404, "There is no such order, or no such kind of request.")
        async with store.reading() as db:
            found = await ticketing.find(db, ticket) if ticket else None
        customer = form["order"]["customer_email"]
        theirs = found if isinstance(found, Ticket) and found.customer_email == customer else None
        # From the ticket and not the URL, so that no link can pass a figure off as theirs.
        asked = theirs.form_for(form["order"]["id"]) if theirs and as_asked else None
        shown = {"kind": kind, "reasons": list(Reason), "ticket": theirs, "key": uuid4()}
        return pages.render("new_request", viewer, **form | shown, asked=asked)

    return router
