"""What the gateway may ask on behalf of a customer."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from countersign_contracts.base import Email, now
from countersign_contracts.language import ENGLISH, speaking
from countersign_contracts.requests import Request
from countersign_refunds.api.views import Quote, order_for_customer, quote
from countersign_refunds.kinds import forms
from countersign_refunds.requests.freshness import QUOTE_SECONDS, Refresh, before_assessing
from countersign_refunds.store import policies, purchases
from countersign_runtime.store.database import Database


class OrdersQuery(BaseModel):
    email: Email
    offers: bool = False
    language: str = ENGLISH


class QuoteQuery(BaseModel):
    email: Email
    request: Request
    language: str = ENGLISH


def customer_routes(database: Database, refresh: Refresh) -> APIRouter:
    router = APIRouter()

    @router.post("/customer-orders")
    async def customer_orders(query: OrdersQuery) -> dict[str, Any]:
        async with database.reading() as db:
            account = await purchases.of_customer(db, query.email)
            policy = await policies.current(db)
            if query.offers:
                account = await purchases.with_catalog(db, account)
        with speaking(query.language):
            orders = [
                order_for_customer(purchase, policy.zone)
                | ({"offers": forms.buttons(policy, purchase, now())} if query.offers else {})
                for purchase in account
            ]
        return {"items": orders, "time_zone": policy.time_zone}

    @router.post("/customer-quote")
    async def customer_quote(query: QuoteQuery) -> Quote | None:
        """Null for another's order, as for a missing one."""
        await before_assessing(refresh, query.request, query.email, QUOTE_SECONDS)
        async with database.reading() as db:
            purchase, policy = (
                await purchases.find(db, query.request.order_id),
                await policies.current(db),
            )
        if purchase is None or purchase.order.customer_email != query.email:
            return None
        with speaking(query.language):
            return quote(policy, purchase, query.request, now(), by_staff=False)

    return router
