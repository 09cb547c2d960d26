"""Finds the passages that may answer one question."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from countersign_contracts.language import ENGLISH
from countersign_retriever.articles.article import POLICY_ARTICLE
from countersign_retriever.ranking.gate import Candidate, coverage, first_opinion
from countersign_retriever.ranking.reranker import Reranker
from countersign_retriever.ranking.untrusted import without_instructions
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.search.index import Hit, Passage

SEARCHES_AT_ONCE = 16
"""Hundreds of turns may wait for a model, but not for the database's few connections."""
SURELY_ANSWERS, FAR_BEHIND = 1.5, 3
"""In log-odds."""

Reading = Literal["message", "follow_up", "question"]
"""What was searched for: the words as typed, a follow-up spelt out, or only what they ask."""


@dataclass(frozen=True)
class Shortlist:
    hits: Sequence[Hit]
    relevance: float
    """Of the first hit."""
    best_case: float = 0
    """The highest relevance that any opinion of any reading gave."""
    reading: Reading = "message"
    set_aside: Sequence[Hit] = ()
    """The first hits of the other readings, which a model may still use."""
    dropped: Sequence[Passage] = ()
    """Those that gave instructions."""

    @property
    def article_ids(self) -> list[str]:
        return [hit.passage.article_id for hit in self.hits]

    def covers(self, words: str, share: float) -> bool:
        return bool(self.hits) and coverage(words, self.hits) >= share

    def unquotable(self) -> Self:
        return replace(self, relevance=0)

    def rather_than(self, other: Self) -> Self:
        return replace(
            self,
            best_case=max(self.best_case, other.best_case),
            set_aside=[*self.set_aside, *other.hits[:1], *other.set_aside],
            dropped=[*self.dropped, *other.dropped],
        )


class Shortlister:
    def __init__(
        self, help_center: HelpCenter, reranker: Reranker | None, min_relevance: float
    ) -> None:
        self.model = help_center.model
        self._help_center, self._reranker = help_center, reranker
        self._min_relevance = min_relevance
        self._searching = asyncio.Semaphore(SEARCHES_AT_ONCE)

    def passes(self, found: Shortlist | Candidate) -> bool:
        return found.relevance >= self._min_relevance

    async def find(
        self, question: str, reading: Reading = "message", language: str = ENGLISH
    ) -> Shortlist:
        async with self._searching:
            hits, dropped = without_instructions(await self._help_center.search(question))
        first = first_opinion(question, hits)
        best = await self._revised(question, first, language)
        if any(hit.passage.article_id == POLICY_ARTICLE for hit in best.hits[:2]):
            own = [hit for hit in hits if hit.passage.article_id != POLICY_ARTICLE]
            without = await self._revised(question, first_opinion(question, own), language)
            best = without if self._comes_first(without, best) else best
        best_case = max(first.relevance, best.relevance)
        return Shortlist(best.hits, best.relevance, best_case, reading, dropped=dropped)

    def _comes_first(self, own: Candidate, best: Candidate) -> bool:
        """The shop's own article beats its policy's, unless it looks like a near miss."""
        if best.hits[0].passage.article_id != POLICY_ARTICLE or not self.passes(best):
            return self.passes(own)
        return self.passes(own) and own.odds > max(SURELY_ANSWERS, best.odds - FAR_BEHIND)

    async def _revised(self, question: str, first: Candidate, language: str) -> Candidate:
        if self._reranker and language == ENGLISH:
            return await self._reranker.revise(question, first)
        return first
