"""A closer look, sentence by sentence, at the best few passages when the gate is in doubt."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from countersign_retriever.ranking.gate import Candidate, coverage, first_opinion
from countersign_retriever.ranking.reranker import Reranker
from countersign_retriever.search.index import Hit, Passage
from countersign_retriever.search.terms import sentences
from countersign_retriever.search.vectors import HEADING_WEIGHT
from countersign_runtime.models.embedding import Embedder, Vectors

HOPELESS, CLEAR = 0.001, 0.95
"""Outside these a closer look seldom changes the decision, so its time is saved."""
CLEAR_COVERAGE = 0.8
"""A short near miss lacks a word, as "error G-517" does for G-204, and so is seldom clear."""
ARTICLES, SENTENCES = 3, 8
CONTENDER_GAP = 0.15
"""A passage that is this much less similar than the first hit is not read."""
FIRST_HIT_LEAD = 0.47
"""The search also weighs keywords, so it takes clearly better log-odds to overrule it."""

_CACHED_PASSAGES = 1024


class CloseReader:
    def __init__(self, embedder: Embedder, reranker: Reranker | None) -> None:
        self._embedder, self._reranker = embedder, reranker
        self._passage_vector = lru_cache(_CACHED_PASSAGES)(self._embed_passage)
        self._sentence_vectors = lru_cache(_CACHED_PASSAGES)(self._embed_sentences)

    async def best(
        self, question: str, asked: Vectors, hits: Sequence[Hit], *, joined: bool
    ) -> Candidate:
        """The hits, led by the likeliest answer. A `joined` question is made of two messages."""
        at_a_glance = first_opinion(question, hits)
        if at_a_glance.relevance <= HOPELESS or _is_clear(question, at_a_glance):
            return at_a_glance
        candidates = await asyncio.to_thread(self._ranked, question, asked, hits)
        # It would find the answer to the earlier message as good as that to the later one.
        if self._reranker and not joined:
            return await self._reranker.choose(question, candidates)
        return candidates[0]

    def _ranked(self, question: str, asked: Vectors, hits: Sequence[Hit]) -> list[Candidate]:
        def odds(ordered: Sequence[Hit]) -> float:
            closest = (self._sentence_vectors(ordered[0].passage) @ asked).max()
            return first_opinion(question, ordered, float(closest)).odds

        candidates = [Candidate(hits, odds(hits))] + [
            Candidate(ordered, odds(ordered) - FIRST_HIT_LEAD)
            for ordered in self._alternatives(hits, asked)
            if ordered[0].similarity > hits[0].similarity - CONTENDER_GAP
        ]
        return sorted(candidates, key=lambda candidate: -candidate.odds)

    def _alternatives(self, hits: Sequence[Hit], asked: Vectors) -> Iterator[Sequence[Hit]]:
        """Led by another section of the best article, or by one of the next articles."""
        first, *rest = hits
        for passage in first.neighbours:
            around = [other for other in (first.passage, *first.neighbours) if other != passage]
            yield [Hit(passage, float(self._passage_vector(passage) @ asked), around), *rest]
        for hit in hits[1:ARTICLES]:
            yield [hit, *(other for other in hits if other is not hit)]

    def _embed_passage(self, passage: Passage) -> Vectors:
        """As the index has it, so that the similarities can be compared."""
        text, heading = self._embedder.embed([passage.searchable, passage.citation.section])
        vector: Vectors = text + HEADING_WEIGHT * heading
        return vector / np.linalg.norm(vector)

    def _embed_sentences(self, passage: Passage) -> Vectors:
        return self._embedder.embed(sentences(passage.chunk.text)[:SENTENCES] or [passage.title])


def _is_clear(question: str, best: Candidate) -> bool:
    return best.relevance >= CLEAR and coverage(question, best.hits) > CLEAR_COVERAGE
