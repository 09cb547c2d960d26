"""What a reviewer can look up in the other services: an order, or the help center."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field, field_validator

from countersign_approvals.api.access import SignedIn
from countersign_contracts.base import Strict, Text
from countersign_contracts.conversation import Source
from countersign_runtime.http.internal import Peer


class Search(Strict):
    text: Text = Field(max_length=8000)

    @field_validator("text")
    @classmethod
    def _is_not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("is blank")
        return text


class Passages(BaseModel):
    items: list[Source]


def lookup_routes(refunds: Peer, retriever: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["lookups"])

    @router.get("/orders/lookup")
    async def find_order(
        id: Annotated[Text, Query(min_length=1, max_length=200)], _: SignedIn
    ) -> dict[str, Any]:
        """The id may be typed loosely: `bk 1042` and `1042` both find `BK-1042`."""
        found: list[dict[str, Any]] = await refunds.ask("/matching-orders", {"reference": id})
        if not found:
            raise HTTPException(404, "There is no order with that id.")
        if len(found) > 1:
            ids = ", ".join(order["id"] for order in found)
            raise HTTPException(409, f"That fits several orders, such as {ids}. Give the whole id.")
        return found[0]

    @router.post("/articles/search")
    async def search_help_center(search: Search, _: SignedIn) -> Passages:
        """The closest passages, best first, whether or not they answer the question."""
        return Passages(items=await retriever.ask("/passages", {"text": search.text}))

    return router
