"""Tells the gateway whom a request through the app proxy is from. Only we hold the secret."""

from fastapi import APIRouter
from pydantic import BaseModel

from countersign_refunds.shops.live.shop import NotSigned
from countersign_refunds.shops.shopify.shop import Shopify


class Proxied(BaseModel):
    query: str


class Visitor(BaseModel):
    email: str | None = None
    refusal: str | None = None


def proxy_routes(shop: Shopify) -> APIRouter:
    router = APIRouter()

    @router.post("/shopify/visitor")
    async def visitor(request: Proxied) -> Visitor:
        try:
            return Visitor(email=await shop.visitor(request.query))
        except NotSigned as error:
            return Visitor(refusal=str(error))

    return router
