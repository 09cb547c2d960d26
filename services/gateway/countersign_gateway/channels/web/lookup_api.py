"""What a customer may look up beside the conversation. Other services hold it."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException

from countersign_contracts.base import Text
from countersign_contracts.language import _, spoken
from countersign_contracts.money import decimals
from countersign_gateway.channels.web.access import Access
from countersign_gateway.identity.tokens import Visitor
from countersign_runtime.http.internal import Peer


def lookup_routes(access: Access, refunds: Peer, retriever: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["chat"])

    @router.get("/orders")
    async def own_orders(
        visitor: Annotated[Visitor, Depends(access.visitor)], offers: bool = False
    ) -> dict[str, Any]:
        """The customer's own orders, newest first. `offers` adds what can be asked of each."""
        query = {"email": visitor.customer.email, "offers": offers, "language": spoken()}
        orders: dict[str, Any] = await refunds.ask("/customer-orders", query)
        # A browser's own table of currencies can disagree with the one that stored the amounts.
        items = [o | {"currency_decimals": decimals(o["currency"])} for o in orders["items"]]
        return orders | {"items": items}

    @router.get("/articles/{article_id:path}", dependencies=[Depends(access.visitor)])
    async def read_article(article_id: Text) -> Any:
        """A help-center article, as sections of plain text."""
        article = await retriever.ask("/articles/read", {"id": article_id})
        if article is None:
            raise HTTPException(404, _("That article is no longer in the help center."))
        return article

    return router
