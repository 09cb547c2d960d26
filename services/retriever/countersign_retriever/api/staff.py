"""The help center as reviewers search it, through approvals."""

from fastapi import APIRouter

from countersign_contracts.conversation import Source
from countersign_retriever.api.operator import SearchRequest
from countersign_retriever.ranking.questions import without_pleasantries
from countersign_retriever.search.help_center import HelpCenter


def staff_routes(help_center: HelpCenter) -> APIRouter:
    router = APIRouter()

    @router.post("/passages")
    async def closest_passages(request: SearchRequest) -> list[Source]:
        """Best first, and with no relevance gate: the reader judges."""
        hits = await help_center.search(without_pleasantries(request.text))
        return [Source(**dict(hit.passage.citation), text=hit.passage.chunk.text) for hit in hits]

    return router
