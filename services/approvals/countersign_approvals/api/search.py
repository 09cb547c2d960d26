from typing import Annotated

from fastapi import APIRouter, Query

from countersign_approvals.api.access import SignedIn
from countersign_approvals.records.search import Found, find
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Text
from countersign_runtime.http.internal import Peer

Typed = Annotated[Text, Query(max_length=320)]


def search_routes(store: Store, refunds: Peer, gateway: Peer) -> APIRouter:
    router = APIRouter(tags=["lookups"])

    @router.get("/v1/search")
    async def search(q: Typed, _: SignedIn) -> Found:
        """By part of an email address or of an order's id, or by the start of a request's."""
        return await find(store, refunds, gateway, q)

    return router
