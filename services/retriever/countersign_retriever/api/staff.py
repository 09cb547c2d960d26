"""The help center as reviewers search it, through approvals."""

from fastapi import APIRouter

from countersign_contracts.conversation import Source
from countersign_retriever.api.operator import ARTICLES_SHOWN, SearchRequest
from countersign_retriever.ranking.questions import without_pleasantries
from countersign_retriever.ranking.shortlist import Shortlister


def staff_routes(shortlister: Shortlister) -> APIRouter:
    router = APIRouter()

    @router.post("/passages")
    async def closest_passages(request: SearchRequest) -> list[Source]:
        """Best first, and with no relevance gate: the reader judges."""
        hits = (await shortlister.find(without_pleasantries(request.text))).hits[:ARTICLES_SHOWN]
        return [Source(**dict(hit.passage.citation), text=hit.passage.chunk.text) for hit in hits]

    return router
