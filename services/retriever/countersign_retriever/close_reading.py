"""A second look, sentence by sentence, at the best few passages when the gate is in doubt."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from countersign_retriever.gate import relevance
from countersign_retriever.index import Hit, Passage
from countersign_retriever.terms import sentences
from countersign_retriever.vectors import HEADING_WEIGHT
from countersign_runtime.embedding import Embedder, Vectors

HOPELESS, CLEAR = 0.01, 0.95
"""Outside these a second look seldom changes the decision, so its time is saved."""
ARTICLES, SENTENCES = 3, 8
CONTENDER_GAP = 0.15
"""A passage that is this much less similar than the first hit is not read."""
FIRST_HIT_ODDS = 1.6
"""The search also weighs keywords, so it takes a clearly better score to overrule it."""

_CACHED_PASSAGES = 1024


class CloseReader:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._passage_vector = lru_cache(_CACHED_PASSAGES)(self._embed_passage)
        self._sentence_vectors = lru_cache(_CACHED_PASSAGES)(self._embed_sentences)

    async def best_first(
        self, question: str, asked: Vectors, hits: Sequence[Hit]
    ) -> tuple[Sequence[Hit], float]:
        """The hits, led by the likeliest answer, and its relevance."""
        at_a_glance = relevance(question, hits)
        if HOPELESS < at_a_glance < CLEAR:
            return await asyncio.to_thread(self._read, question, asked, hits)
        return hits, at_a_glance

    def _read(
        self, question: str, asked: Vectors, hits: Sequence[Hit]
    ) -> tuple[Sequence[Hit], float]:
        def score(ordered: Sequence[Hit]) -> float:
            closest = (self._sentence_vectors(ordered[0].passage) @ asked).max()
            return relevance(question, ordered, float(closest))

        readings = [(hits, score(hits))] + [
            (ordered, _discounted(score(ordered)))
            for ordered in self._alternatives(hits, asked)
            if ordered[0].similarity > hits[0].similarity - CONTENDER_GAP
        ]
        return max(readings, key=lambda reading: reading[1])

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


def _discounted(score: float) -> float:
    return score / (score + FIRST_HIT_ODDS * (1 - score))
