"""Imports and searches, keeping this replica's index level with the database."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from countersign_contracts.refunds import PolicyPublished
from countersign_retriever.articles.article import (
    POLICY_ARTICLE,
    Article,
    ImportRequest,
    ImportSummary,
)
from countersign_retriever.search.index import Behind, Hit, Index, Ranking
from countersign_retriever.search.reranker_vectors import RerankerVectors
from countersign_retriever.search.store import ArticleStore, Embedded
from countersign_retriever.search.vectors import embed_article
from countersign_runtime.failures import NotYet
from countersign_runtime.models.embedding import Embedder

ARTICLES_FOUND = 8
NOT_INDEXED = "The articles are saved, and will be searchable once the index is back."

# Embedding everything again can take minutes, so its progress is saved as it goes.
_ARTICLES_AT_ONCE = 100
# An import can overtake a search that has just waited for the one before it.
_SEARCH_ATTEMPTS = 4


class NotIndexed(Exception):
    """The change is stored, but the index could not take it yet."""


class HelpCenter:
    def __init__(
        self,
        store: ArticleStore,
        embedder: Embedder,
        index: Index,
        reranker_vectors: RerankerVectors | None,
    ) -> None:
        self.model = embedder.name
        self._store, self._embedder, self._index = store, embedder, index
        self._reranker_vectors = reranker_vectors
        self._loading: asyncio.Task[None] | None = None

    async def import_articles(
        self, request: ImportRequest, by: str, file: str = ""
    ) -> ImportSummary:
        """Embeds first and then writes in one transaction, so the old articles serve meanwhile."""
        known = await self._store.embedded_digests()
        embedded = await self.embed(a for a in request.articles if a.digest not in known)
        return await self._store.save(request, embedded, by, file)

    async def make_searchable(self, patience_seconds: float = 3) -> None:
        """Follows a change. The patience is for the reranker, which then goes on by itself."""
        try:
            await self.catch_up()
        except NotYet as error:
            raise NotIndexed(str(error)) from error
        if self._reranker_vectors:
            await self._reranker_vectors.make_for(patience_seconds)

    async def publish_policy(self, event: PolicyPublished) -> None:
        article = (
            Article(id=POLICY_ARTICLE, title=event.title, body=event.body) if event.body else None
        )
        await self._store.save_policy_article(article, event.revision)

    async def search(self, text: str, ranking: Ranking = "hybrid") -> list[Hit]:
        [vector] = await asyncio.to_thread(self._embedder.embed, [text.casefold()])
        for _ in range(_SEARCH_ATTEMPTS):
            with suppress(Behind):
                return await self._index.search(text, vector, ARTICLES_FOUND, ranking)
            await self.catch_up()
        raise NotYet("the articles keep changing")

    async def catch_up(self) -> None:
        """Returns once the index holds every import that had finished when it was called."""
        if await self._index.holds(await self._store.revision()):
            return
        # A load that is under way may have begun before the import, so look again after it.
        if self._loading and not self._loading.done():
            await asyncio.wait([self._loading])
        if self._loading is None or self._loading.done():
            self._loading = asyncio.create_task(self._load())
        # Shielded, or each turn that tires of waiting would start a long load over.
        await asyncio.shield(self._loading)

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.gather(self._loading, return_exceptions=True)

    async def _load(self) -> None:
        while not await self._index.holds(revision := await self._store.revision()):
            while missing := await self._store.unembedded(_ARTICLES_AT_ONCE):
                await self._store.add_chunks(await self.embed(missing))
            await self._index.load(revision)

    async def embed(self, articles: Iterable[Article]) -> Embedded:
        return {
            article.digest: await asyncio.to_thread(embed_article, self._embedder, article)
            for article in articles
        }
