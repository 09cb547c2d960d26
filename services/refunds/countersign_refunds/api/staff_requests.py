"""What approvals may ask on behalf of staff. Opening a request decides nothing."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from countersign_contracts.base import Email, Frozen, Text, now
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.requests import LineTerms, Request
from countersign_refunds.api.views import Quote, order_for_staff, quote, quote_of
from countersign_refunds.kinds.registry import KINDS
from countersign_refunds.orders.references import lookup_key
from countersign_refunds.requests.freshness import Refresh, ShopIsDown, before_assessing
from countersign_refunds.requests.narrowing import narrowed
from countersign_refunds.requests.opening import Origin, open_request
from countersign_refunds.store import policies, purchases, requests
from countersign_runtime.store.database import Database


class CustomerQuery(BaseModel):
    email: Email
    first: Text = ""
    """The id of one to list first, however old it is."""


class OrderQuery(BaseModel):
    order_id: Text


class StaffRequest(BaseModel):
    approval_id: UUID
    request: Request
    requested_by: str
    note: Text
    conversation_id: UUID | None = None
    conversation_owner: str | None = None


class Opened(Frozen):
    refusal: str | None = None
    may_pass: bool = False
    """The refusal is an outage."""
    approval: ApprovalRequested | None = None
    """Null with no refusal if that id was opened before."""


class SomeLines(BaseModel):
    approval_id: UUID
    lines: list[LineTerms]


def staff_request_routes(database: Database, refresh: Refresh) -> APIRouter:
    router = APIRouter()

    @router.post("/staff-orders")
    async def orders_of_customer(query: CustomerQuery) -> list[dict[str, Any]]:
        async with database.reading() as db:
            theirs = await purchases.of_customer(db, query.email, [lookup_key(query.first)])
            account = await purchases.with_catalog(db, theirs)
            policy = await policies.current(db)
        return [order_for_staff(purchase, policy.zone) for purchase in account]

    @router.post("/request-form")
    async def request_form(query: OrderQuery) -> dict[str, Any] | None:
        """All that it takes to draw a form for any kind of request on one order."""
        async with database.reading() as db:
            if (purchase := await purchases.find(db, query.order_id)) is None:
                return None
            policy = await policies.current(db)
        kinds = {
            name: {
                "needs": kind.needs,
                "may_have": kind.may_have,
                "takes_claims": kind.takes_claims,
                "takes_variants": any("variants" in o.takes for o in kind.offers(purchase.order)),
            }
            for name, kind in KINDS.items()
        }
        order = order_for_staff(purchase, policy.zone)
        return {"order": order, "kinds": kinds, "time_zone": policy.time_zone}

    @router.post("/staff-quote")
    async def staff_quote(request: Request) -> Quote | None:
        down = await _trouble_refreshing(refresh, request)
        async with database.reading() as db:
            purchase, policy = (
                await purchases.find(db, request.order_id),
                await policies.current(db),
            )
        if purchase and down:
            return Quote(verdict="mistake", text=down, currency=purchase.order.currency)
        return quote(policy, purchase, request, now(), by_staff=True) if purchase else None

    @router.post("/staff-requests")
    async def start(asked: StaffRequest) -> Opened:
        request, at = asked.request, now()
        down = await _trouble_refreshing(refresh, request)
        async with database.transaction() as work:
            if (purchase := await purchases.lock(work.db, request.order_id)) is None:
                return Opened(refusal=f"There is no order {request.order_id[:100]}.")
            if await requests.order_of(work.db, asked.approval_id):
                return Opened()
            if down:
                return Opened(refusal=down, may_pass=True)
            if asked.conversation_id and asked.conversation_owner != purchase.order.customer_email:
                return Opened(refusal="That conversation is not with the order's customer.")
            policy = await policies.current(work.db)
            quoted = quote(policy, purchase, request, at, by_staff=True)
            if quoted.verdict != "allowed":
                return Opened(refusal=quoted.text)
            origin = Origin(
                asked.approval_id,
                at,
                asked.conversation_id,
                requested_by=asked.requested_by,
                request_note=asked.note,
            )
            _, approval = await open_request(work, policy, purchase, request, origin)
        return Opened(approval=approval)

    @router.post("/some-lines")
    async def some_lines(query: SomeLines) -> Quote:
        """What a request comes to if only these of its lines are approved, or come back."""
        async with database.reading() as db:
            if (order_id := await requests.order_of(db, query.approval_id)) is None:
                raise HTTPException(404, "There is no request with that id.")
            request = (await purchases.get(db, order_id)).request(query.approval_id)
            part = await narrowed(db, request, query.lines)
        if isinstance(part, str):
            return Quote(verdict="mistake", text=part, currency=request.currency)
        return quote_of(part, request.currency)

    return router


async def _trouble_refreshing(refresh: Refresh, request: Request) -> str | None:
    try:
        await before_assessing(refresh, request, owner=None)
    except ShopIsDown as error:
        return f"The order could not be read from the shop just now, so try again. {error}"
    return None
