"""The help center as reviewers search it, through approvals."""

from fastapi import APIRouter

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Source
from countersign_retriever.api.operator import ARTICLES_SHOWN, SearchRequest
from countersign_retriever.ranking.questions import without_pleasantries
from countersign_retriever.ranking.shortlist import Shortlist, Shortlister


class Trial(Frozen):
    close_enough: bool
    """Whether the first passage passes the gate that a customer's question must."""
    passages: list[Source]
    ignored: list[str]
    """The titles of articles whose passages were dropped for giving instructions."""


def staff_routes(shortlister: Shortlister) -> APIRouter:
    router = APIRouter()

    @router.post("/passages")
    async def closest_passages(request: SearchRequest) -> list[Source]:
        """Best first, and with no relevance gate: the reader judges."""
        return _sources(await shortlister.find(without_pleasantries(request.text)))

    @router.post("/trial")
    async def try_question(request: SearchRequest) -> Trial:
        found = await shortlister.find(without_pleasantries(request.text))
        return Trial(
            close_enough=bool(found.hits) and shortlister.passes(found),
            passages=_sources(found),
            ignored=sorted({passage.title for passage in found.dropped}),
        )

    return router


def _sources(found: Shortlist) -> list[Source]:
    hits = found.hits[:ARTICLES_SHOWN]
    return [Source(**dict(hit.passage.citation), text=hit.passage.chunk.text) for hit in hits]
