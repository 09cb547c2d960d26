"""Puts questions that mean the same together."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Sequence
from hashlib import sha256

import numpy as np

from countersign_retriever.ranking.questions import without_pleasantries
from countersign_runtime.models.embedding import Embedder, Vectors

ALIKE = 0.4
"""The mean similarity from which two groups are one. docs/dashboard.md has the measurement."""
REMEMBERED = 5000
_AT_ONCE = 8


def meanings_of(embedder: Embedder, questions: Sequence[str]) -> Vectors:
    return embedder.embed([without_pleasantries(text).casefold() for text in questions])


def groups_of(vectors: Vectors, alike: float = ALIKE) -> list[list[int]]:
    """By average linkage, so that no chain of near neighbours joins unlike questions."""
    similarity = vectors @ vectors.T
    between = similarity.copy()
    np.fill_diagonal(between, -np.inf)
    groups = {row: [row] for row in range(len(vectors))}
    joined = True
    while joined:
        joined, nearest = False, between.argmax(axis=1)
        # Two that are each other's nearest would be joined in the end, whatever came first.
        for one, other in enumerate(nearest.tolist()):
            if one < other and nearest[other] == one and between[one, other] >= alike:
                sizes = len(groups[one]), len(groups[other])
                between[one] = between[:, one] = np.average(between[[one, other]], 0, sizes)
                between[other] = between[:, other] = -np.inf
                groups[one] += groups.pop(other)
                joined = True
    return [
        sorted(group, key=lambda row: (-similarity[row, group].sum(), row))
        for group in groups.values()
    ]


class Grouper:
    """It takes at most half of one core, however many ask, since customers are waiting too."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._working = asyncio.Lock()
        self._known = OrderedDict[bytes, Vectors]()  # by digest, so that it keeps nobody's words

    async def group(self, texts: Sequence[str]) -> list[list[int]]:
        if not texts:
            return []
        keys = [sha256(text.encode()).digest() for text in texts]
        async with self._working:
            await self._learn(dict(zip(keys, texts, strict=True)))
            return await asyncio.to_thread(groups_of, np.array([self._known[key] for key in keys]))

    async def _learn(self, texts: dict[bytes, str]) -> None:
        new = [key for key in texts if key not in self._known]
        for start in range(0, len(new), _AT_ONCE):
            some, began = new[start : start + _AT_ONCE], time.monotonic()
            vectors = await asyncio.to_thread(
                meanings_of, self._embedder, [texts[key] for key in some]
            )
            self._known.update(zip(some, vectors, strict=True))
            await asyncio.sleep(time.monotonic() - began)
        for key in texts:
            self._known.move_to_end(key)
        while len(self._known) > REMEMBERED:
            self._known.popitem(last=False)
