"""The operator's routes on the internal port."""

from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import Field

from countersign_contracts.base import Frozen, Text
from countersign_contracts.shop import COMMAND_LINE
from countersign_retriever.articles.article import ImportRequest, ImportSummary
from countersign_retriever.ranking.gate import first_opinion
from countersign_retriever.ranking.questions import without_pleasantries
from countersign_retriever.ranking.shortlist import Shortlister
from countersign_retriever.search.help_center import NOT_INDEXED, HelpCenter, NotIndexed
from countersign_retriever.search.index import Ranking

ARTICLES_SHOWN = 5
IMPORT_PATIENCE_SECONDS = 120
"""The reranker can take an hour over a large help center, which no import should wait for."""


class SearchRequest(Frozen):
    text: Annotated[Text, Field(max_length=64_000)]


class RankedSearchRequest(SearchRequest):
    ranking: Ranking = "hybrid"
    """Only `hybrid` is reranked, as a customer's question is."""


class SearchResult(Frozen):
    articles: list[str]
    """The best articles' ids, before the relevance gate."""
    section: str | None = None
    """The best section of the first article."""
    sections: list[str] = []
    """The best section of each article."""
    relevance: float = 0.0
    """Of the first section."""


def article_routes(help_center: HelpCenter, shortlister: Shortlister) -> APIRouter:
    router = APIRouter(prefix="/articles")

    @router.post("/import", response_model_exclude_defaults=True)
    async def import_articles(request: ImportRequest) -> ImportSummary:
        """All or nothing. Every replica searches the new articles once this returns."""
        summary = await help_center.import_articles(request, COMMAND_LINE)
        try:
            await help_center.make_searchable(IMPORT_PATIENCE_SECONDS)
        except NotIndexed as error:
            raise HTTPException(503, f"{NOT_INDEXED} {error}") from None
        return summary

    @router.post("/search")
    async def search(request: RankedSearchRequest) -> SearchResult:
        question = without_pleasantries(request.text)
        if request.ranking == "hybrid":
            found = await shortlister.find(question)
            hits, relevance = found.hits, found.relevance
        else:
            hits = await help_center.search(question, request.ranking)
            relevance = first_opinion(question, hits).relevance
        sections = [hit.passage.citation.section for hit in hits[:ARTICLES_SHOWN]]
        return SearchResult(
            articles=[hit.passage.article_id for hit in hits[:ARTICLES_SHOWN]],
            section=sections[0] if sections else None,
            sections=sections,
            relevance=round(relevance, 3),
        )

    return router
