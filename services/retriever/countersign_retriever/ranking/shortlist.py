"""Finds the passages that may answer a turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from countersign_contracts.conversation import Embedding, Turn
from countersign_retriever.ranking.close_reading import CloseReader
from countersign_retriever.ranking.gate import coverage
from countersign_retriever.ranking.questions import (
    with_context,
    without_pleasantries,
    without_story,
)
from countersign_retriever.ranking.untrusted import without_instructions
from countersign_retriever.search.help_center import HelpCenter
from countersign_retriever.search.index import Hit, Passage

FOLLOW_UP_COVERAGE = 0.5
SEARCHES_AT_ONCE = 16
"""Hundreds of turns may wait for a model, but not for the database's few connections."""

Reading = Literal["message", "follow_up", "question"]
"""What was searched for: the message, it and an earlier question, or only what it asks."""


@dataclass(frozen=True)
class Shortlist:
    hits: Sequence[Hit]
    relevance: float
    """Of the first hit."""
    reading: Reading
    dropped: Sequence[Passage] = ()
    """Those that gave instructions."""

    @property
    def article_ids(self) -> list[str]:
        return [hit.passage.article_id for hit in self.hits]


class Shortlister:
    def __init__(self, help_center: HelpCenter, reader: CloseReader, min_relevance: float) -> None:
        self.model = help_center.model
        self._help_center, self._reader, self._min_relevance = help_center, reader, min_relevance
        self._searching = asyncio.Semaphore(SEARCHES_AT_ONCE)

    async def find(self, turn: Turn, known: Embedding | None) -> list[Shortlist]:
        """The best reading of the message, then those set aside, which a model may still use."""
        question = without_pleasantries(turn.text)
        set_aside = []
        if joined := with_context(question, turn.history):
            follow_up = await self._search(joined, "follow_up")
            # The earlier question alone would pass the gate, and be answered a second time.
            if self._passes(follow_up) and coverage(question, follow_up.hits) > FOLLOW_UP_COVERAGE:
                return [follow_up]
            set_aside.append(follow_up)
        whole = await self._search(question, "message", known)
        if not self._passes(whole) and (asked := without_story(question)):
            found = await self._search(asked, "question")
            # The story may be what the question is about, so it must point to the same article.
            if self._passes(found) and found.article_ids[:1] == whole.article_ids[:1]:
                return [found, whole, *set_aside]
        return [whole, *set_aside]

    async def _search(
        self, text: str, reading: Reading, known: Embedding | None = None
    ) -> Shortlist:
        async with self._searching:
            vector = await self._help_center.vector_of(text, known)
            kept, dropped = without_instructions(
                await self._help_center.search(text, "hybrid", vector)
            )
        best = await self._reader.best(text, vector, kept, joined=reading == "follow_up")
        return Shortlist(best.hits, best.relevance, reading, dropped)

    def _passes(self, shortlist: Shortlist) -> bool:
        return shortlist.relevance >= self._min_relevance
