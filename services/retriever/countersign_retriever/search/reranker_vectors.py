"""Each passage's vector from the reranker's larger model, made once and kept beside its chunk."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np
from sqlalchemy import func, update

from countersign_retriever.search.index import Passage
from countersign_retriever.search.store import ArticleStore, passage_of
from countersign_retriever.tables import articles, chunks
from countersign_runtime.models.embedding import Vectors
from countersign_runtime.store.database import Database

_STORED_FLOAT = "<f2"
_AT_ONCE = 32


class RerankerVectors:
    def __init__(
        self, database: Database, store: ArticleStore, model: str, embed: Callable[[str], Vectors]
    ) -> None:
        self._database, self._store, self._model, self._embed = database, store, model, embed
        self._complete_at: int | None = None
        self._working = asyncio.Lock()

    async def of(self, article_ids: Collection[str]) -> dict[Passage, Vectors]:
        """Those that are made already, in the order of each article's text."""
        query = self._store.passages.add_columns(chunks.c.reranker_vector).where(
            articles.c.id.in_(article_ids), chunks.c.reranker == self._model
        )
        async with self._database.reading() as db:
            rows = await db.execute(query)
        return {passage_of(row): np.frombuffer(row.reranker_vector, _STORED_FLOAT) for row in rows}

    async def make_for(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.make()

    async def make(self) -> None:
        """Returns once every passage has one. Questions are answered meanwhile."""
        async with self._working:
            revision = await self._store.revision()
            if revision == self._complete_at:
                return
            while await self._make_some():
                pass
            if not await self._store.unembedded(1):  # or more chunks are about to come
                self._complete_at = revision

    async def _make_some(self) -> bool:
        lacking = self._store.passages.where(chunks.c.reranker.is_distinct_from(self._model))
        # At random, so that replicas share the work.
        some = lacking.add_columns(chunks.c.recipe).order_by(None).order_by(func.random())
        async with self._database.reading() as db:
            rows = (await db.execute(some.limit(_AT_ONCE))).all()
        for row in rows:
            vector = await asyncio.to_thread(self._embed, passage_of(row).prose)
            its_chunk = update(chunks).filter_by(
                article_digest=row.digest, recipe=row.recipe, position=row.position
            )
            packed = vector.astype(_STORED_FLOAT).tobytes()
            async with self._database.transaction() as work:
                await work.db.execute(
                    its_chunk.values(reranker=self._model, reranker_vector=packed)
                )
        return bool(rows)
