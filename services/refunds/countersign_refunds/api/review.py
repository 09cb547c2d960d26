"""What a reviewer needs to know about an order, such as the one behind an approval."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Text
from countersign_refunds.api.views import order_for_staff
from countersign_refunds.books.changes import changes_between, reasons_not_to_send
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.references import lookup_key, possible_keys
from countersign_refunds.payouts import controls
from countersign_refunds.payouts.split import shares
from countersign_refunds.store import payouts, policies, purchases, requests, tables
from countersign_refunds.store.tables import orders
from countersign_runtime.store.database import Database

MOST_MATCHES = 5


class OrderQuery(BaseModel):
    reference: Text


class ApprovalQuery(BaseModel):
    approval_id: UUID


class PayoutsQuery(BaseModel):
    ids: list[UUID] = Field(max_length=500)


class BeforeSending(BaseModel):
    warnings: list[str]
    may_be_in_shop_records: bool


def review_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/time-zone")
    async def time_zone() -> str:
        async with database.reading() as db:
            return (await policies.current(db)).time_zone

    @router.post("/approval-order")
    async def approval_order(query: ApprovalQuery) -> dict[str, Any]:
        async with database.reading() as db:
            order_id = await requests.order_of(db, query.approval_id)
            if order_id is None:
                raise HTTPException(404, "There is no request with that id.")
            policy, then = await requests.as_asked(db, query.approval_id)
            now = await purchases.get(db, order_id)
        request = now.request(query.approval_id)
        return {
            "order": order_for_staff(now, policy.zone),
            "terms": request.terms,
            "cancels": request.grant.cancels,
            "before": then.order.model_dump(include={"shipping_address", "starts_at"}),
            "time_zone": policy.time_zone,
            "order_changes": changes_between(then, now, request, policy.zone),
            "manual_minor": _beyond_the_card(now, query.approval_id),
        }

    @router.post("/before-sending")
    async def before_sending(query: PayoutsQuery) -> dict[UUID, BeforeSending]:
        """For each of these payouts, what a person should know before they send it by hand."""
        found = {}
        async with database.reading() as db:
            stop = (await controls.current(db)).stop
            for payout in await payouts.matching(db, tables.payouts.c.approval_id.in_(query.ids)):
                _, then = await requests.as_asked(db, payout.approval_id)
                now = await purchases.get(db, payout.order_id)
                found[payout.approval_id] = BeforeSending(
                    warnings=[*filter(None, [stop]), *reasons_not_to_send(then, now, payout)],
                    may_be_in_shop_records=now.elsewhere.in_doubt_minor > 0,
                )
        return found

    @router.post("/matching-orders")
    async def matching_orders(query: OrderQuery) -> list[dict[str, Any]]:
        async with database.reading() as db:
            found = [await purchases.find(db, id) for id in await _ids_like(db, query.reference)]
            policy = await policies.current(db)
        return [order_for_staff(purchase, policy.zone) for purchase in found if purchase]

    return router


async def _ids_like(db: AsyncConnection, typed: str) -> list[str]:
    """By the strictest reading that fits any order, so that `BK-7` never also finds `SUB-7`."""
    readings = [orders.c.id == typed.strip()]
    if key := lookup_key(typed):
        readings += [orders.c.lookup_key == key, orders.c.lookup_key.in_(possible_keys(typed))]
    if key.isdecimal():
        digits = func.regexp_replace(orders.c.id, r"\D", "", "g")
        readings.append(func.ltrim(digits, "0") == (key.lstrip("0") or key))
    for reading in readings:
        query = select(orders.c.id).where(reading).order_by(orders.c.id).limit(MOST_MATCHES)
        if ids := list(await db.scalars(query)):
            return ids
    return []


def _beyond_the_card(purchase: Purchase, approval_id: UUID) -> int:
    """The part of a waiting request that cannot go to a card, such as a gift card's share."""
    granted = sum(request.owed_minor for request in purchase.granted)
    return sum(
        shares(
            purchase.order, request.amount_minor, granted + purchase.elsewhere.total_minor
        ).manual_minor
        for request in purchase.undecided
        if request.approval_id == approval_id
    )
