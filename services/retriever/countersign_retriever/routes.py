"""The operator's routes on the internal port."""

from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import Field

from countersign_contracts.base import Frozen, Text
from countersign_retriever.articles import ImportRequest, ImportSummary
from countersign_retriever.gate import relevance
from countersign_retriever.help_center import HelpCenter, NotIndexed
from countersign_retriever.questions import without_pleasantries


class SearchRequest(Frozen):
    text: Annotated[Text, Field(max_length=64_000)]


class SearchResult(Frozen):
    articles: list[str]
    """The best articles' ids, before the relevance gate."""
    section: str | None = None
    """The best section of the first article."""
    relevance: float = 0.0
    """Of that section. The gate compares it with `COUNTERSIGN_MIN_RELEVANCE`."""


def article_routes(help_center: HelpCenter) -> APIRouter:
    router = APIRouter(prefix="/articles")

    @router.post("/import")
    async def import_articles(request: ImportRequest) -> ImportSummary:
        """All or nothing. Every replica searches the new articles once this returns."""
        try:
            return await help_center.import_articles(request)
        except NotIndexed as error:
            saved = "The articles are saved, and will be searchable once the index is back."
            raise HTTPException(503, f"{saved} {error}") from None

    @router.post("/search")
    async def search(request: SearchRequest) -> SearchResult:
        question = without_pleasantries(request.text)
        if not (hits := await help_center.search(question)):
            return SearchResult(articles=[])
        return SearchResult(
            articles=[hit.passage.article_id for hit in hits],
            section=hits[0].passage.citation.section,
            relevance=round(relevance(question, hits), 3),
        )

    return router
