"""The in-process index: exact vector search blended with stemmed BM25."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from math import log

import bm25s
import numpy as np
from numpy.typing import NDArray

from countersign_retriever.search.index import (
    KEYWORD_WEIGHT,
    NEIGHBOURS,
    Behind,
    Hit,
    Passage,
    Ranking,
)
from countersign_retriever.search.store import ArticleStore
from countersign_retriever.search.terms import terms
from countersign_runtime.models.embedding import Vectors

CONVINCING_MATCH = 3
"""How many rare words a text must share with a query to earn the whole keyword score."""

Scores = NDArray[np.float32]


class LocalIndex:
    def __init__(self, store: ArticleStore) -> None:
        self._store = store
        self._revision: int | None = None
        self._contents: _Contents | None = None

    async def holds(self, revision: int) -> bool:
        return revision == self._revision

    async def load(self, revision: int) -> None:
        snapshot = await self._store.snapshot()
        passages, vectors = snapshot.passages, snapshot.vectors
        self._contents = await asyncio.to_thread(_Contents, passages, vectors) if passages else None
        self._revision = revision

    async def search(
        self, text: str, vector: Vectors, limit: int, ranking: Ranking = "hybrid"
    ) -> list[Hit]:
        if await self._store.revision() != self._revision:
            raise Behind
        if self._contents is None:
            return []
        return await asyncio.to_thread(self._contents.search, text, vector, limit, ranking)


class _Contents:
    def __init__(self, passages: Sequence[Passage], vectors: Vectors) -> None:
        self._passages, self._vectors = passages, vectors
        ids = [passage.article_id for passage in passages]
        starts = [n for n in range(len(ids)) if n == 0 or ids[n] != ids[n - 1]]
        self._bounds = np.array([*starts, len(ids)])
        self._vocabulary: dict[str, int] = {}
        numbered = [self._numbered(passage.searchable) for passage in passages]
        self._by_passage = self._bm25(numbered)
        self._by_article = self._bm25(
            list(chain.from_iterable(numbered[start:end])) for start, end in pairwise(self._bounds)
        )

    def search(self, text: str, vector: Vectors, limit: int, ranking: Ranking) -> list[Hit]:
        asked = set(terms(text))
        known = [self._vocabulary[term] for term in asked if term in self._vocabulary]
        by_passage = _keyword_scores(self._by_passage, known, len(asked))
        by_article = _keyword_scores(self._by_article, known, len(asked))
        # A question's words are often spread over an article, so keywords count at both sizes.
        keywords = (by_passage + by_article.repeat(np.diff(self._bounds))) / 2
        similarity = self._vectors @ vector
        weight = KEYWORD_WEIGHT[ranking]
        scores = (1 - weight) * similarity + weight * keywords
        articles = np.argsort(-np.maximum.reduceat(scores, self._bounds[:-1]), kind="stable")
        hits = []
        for article in articles[:limit]:
            start, end = self._bounds[article : article + 2]
            best = start + scores[start:end].argmax()
            around = range(max(start, best - NEIGHBOURS), min(end, best + NEIGHBOURS + 1))
            neighbours = [self._passages[row] for row in around if row != best]
            hits.append(Hit(self._passages[best], float(similarity[best]), neighbours))
        return hits

    def _numbered(self, text: str) -> list[int]:
        # BM25 divides by the mean length, so even a text of stop words needs one term.
        found = terms(text) or [""]
        return [self._vocabulary.setdefault(term, len(self._vocabulary)) for term in found]

    def _bm25(self, documents: Iterable[list[int]]) -> bm25s.BM25:
        bm25 = bm25s.BM25()
        corpus = (list(documents), self._vocabulary)
        bm25.index(corpus, create_empty_token=False, show_progress=False)
        return bm25


def _keyword_scores(bm25: bm25s.BM25, known: list[int], asked: int) -> Scores:
    """From 0 to 1. Scaled by the best score alone, one stray word would be a perfect match."""
    scores: Scores = bm25.get_scores_from_ids(known)
    # What BM25 gives for a word that occurs once, in one text of average length.
    rare_word = log(1 + (len(scores) - 0.5) / 1.5) / (1 + bm25.k1)
    scale: float = max(float(scores.max()), rare_word * min(asked or 1, CONVINCING_MATCH))
    return scores / scale
