"""The Weaviate index: a collection for each revision, built once and shared by every replica.

Weaviate only ranks. The words that a customer gets are read from Postgres, so a collection that
is out of date cannot serve a removed or rewritten article.
"""

import asyncio
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from weaviate.classes.config import (
    Configure,
    DataType,
    Property,
    StopwordsPreset,
    Tokenization,
    VectorDistances,
)
from weaviate.classes.data import DataObject
from weaviate.classes.query import Filter, HybridFusion
from weaviate.util import generate_uuid5

from countersign_retriever.search.index import KEYWORD_WEIGHT, Behind, Hit, Ranking, Snapshot
from countersign_retriever.search.store import ArticleStore
from countersign_retriever.search.terms import terms
from countersign_retriever.search.weaviate.collections import Collection, Collections
from countersign_retriever.search.weaviate.connection import WeaviateConnection
from countersign_runtime.failures import NotYet
from countersign_runtime.models.embedding import Vectors

_READ_SECONDS = 2.5  # less than the readiness check waits, so that it can name the cause
_WRITE_SECONDS = 30  # less than the builder's lease
_OBJECTS_AT_ONCE = 200
_CANDIDATES = 40

_PROPERTIES = [
    Property(name="digest", data_type=DataType.TEXT, tokenization=Tokenization.FIELD),
    Property(name="position", data_type=DataType.INT, index_filterable=False),
    # Weaviate does not stem, so it is given the same terms as the in-process index.
    Property(
        name="terms",
        data_type=DataType.TEXT,
        tokenization=Tokenization.WHITESPACE,
        index_filterable=False,
    ),
]


class WeaviateIndex:
    def __init__(
        self, weaviate: WeaviateConnection, collections: Collections, store: ArticleStore
    ) -> None:
        self._weaviate, self._collections, self._store = weaviate, collections, store

    async def holds(self, revision: int) -> bool:
        collection = await self._collections.serving()
        return (
            collection is not None
            and collection.revision == revision
            and await self._is_whole(collection)
        )

    async def load(self, revision: int) -> None:
        if not (name := await self._collections.claim(revision)):
            await asyncio.sleep(0.25)  # another replica is building
            return
        try:
            await self._collections.promote(name, await self._build(name))
        except BaseException:
            await self._collections.retire(name)  # or the next builder would wait for the lease
            raise

    async def search(
        self, text: str, vector: Vectors, limit: int, ranking: Ranking = "hybrid"
    ) -> list[Hit]:
        """While a new collection is built, the old one answers whatever its articles still can."""
        if not (collection := await self._collections.serving()):
            raise Behind
        try:
            places = await self._best_places(collection.name, text, vector, limit, ranking)
        except NotYet:
            if await self._is_whole(collection):
                raise
            raise Behind from None
        if not places and (
            collection.revision != await self._store.revision()
            or not await self._is_whole(collection)
        ):
            raise Behind
        hits = await self._store.hits(places, vector)
        if len(hits) < len(places):
            raise Behind  # leaving the missing ones out would hide rivals from the relevance gate
        return hits

    async def probe(self) -> None:
        collection = await self._collections.serving()
        async with self._weaviate.within(_READ_SECONDS) as client:
            # Unlike Weaviate's own readiness, these need the key, and the second needs gRPC.
            if await client.collections.exists(
                name := collection.name if collection else "Countersign"
            ):
                await client.collections.use(name).query.fetch_objects(limit=1)

    async def drop_expired(self) -> None:
        for name in await self._collections.expired():
            async with self._weaviate.within(_WRITE_SECONDS) as client:
                await client.collections.delete(name)
            await self._collections.forget(name)

    async def _best_places(
        self, name: str, text: str, vector: Vectors, limit: int, ranking: Ranking
    ) -> dict[str, int]:
        """The best position in each of the best articles, by the article's digest."""
        keywords = " ".join(dict.fromkeys(terms(text)))
        places: dict[str, int] = {}
        async with self._weaviate.within(_READ_SECONDS) as client:
            # A long article can fill a page of results, so ask again without those found.
            while len(places) < limit:
                others = [Filter.by_property("digest").not_equal(digest) for digest in places]
                found = await client.collections.use(name).query.hybrid(
                    keywords,
                    vector=vector.tolist(),
                    alpha=1 - KEYWORD_WEIGHT[ranking] if keywords else 1,
                    fusion_type=HybridFusion.RELATIVE_SCORE,
                    query_properties=["terms"],
                    filters=Filter.all_of(others) if others else None,
                    limit=_CANDIDATES,
                    return_properties=["digest", "position"],
                )
                for candidate in found.objects:
                    fields: Any = candidate.properties
                    places.setdefault(fields["digest"], fields["position"])
                if len(found.objects) < _CANDIDATES:
                    break
        return dict(islice(places.items(), limit))

    async def _is_whole(self, collection: Collection) -> bool:
        """Retires a collection that Weaviate has lost, wholly or in part."""
        if not (whole := await self._size(collection.name) == collection.size):
            await self._collections.retire(collection.name)
        return whole

    async def _size(self, name: str) -> int | None:
        async with self._weaviate.within(_READ_SECONDS) as client:
            if not await client.collections.exists(name):
                return None
            return await client.collections.use(name).length()

    async def _build(self, name: str) -> int:
        async with self._weaviate.within(_WRITE_SECONDS) as client:
            await client.collections.create(
                name,
                properties=_PROPERTIES,
                vector_config=Configure.Vectors.self_provided(
                    vector_index_config=Configure.VectorIndex.hnsw(
                        distance_metric=VectorDistances.COSINE
                    )
                ),
                inverted_index_config=Configure.inverted_index(
                    stopwords_preset=StopwordsPreset.NONE
                ),
            )
        await self._collections.renew(name)
        snapshot = await self._store.snapshot()
        objects = _objects(snapshot)
        while batch := await asyncio.to_thread(list, islice(objects, _OBJECTS_AT_ONCE)):
            await self._collections.renew(name)
            async with self._weaviate.within(_WRITE_SECONDS) as client:
                written = await client.collections.use(name).data.insert_many(batch)
            for error in written.errors.values():
                raise NotYet(f"Weaviate refused a passage: {error.message}")
        if await self._size(name) != len(snapshot.passages):
            raise NotYet("Weaviate lost passages while the index was being built")
        return len(snapshot.passages)


def _objects(snapshot: Snapshot) -> Iterator[DataObject[Any, None]]:
    rows = zip(snapshot.digests, snapshot.passages, snapshot.vectors, strict=True)
    for digest, article in groupby(rows, key=lambda row: row[0]):
        for position, (_, passage, vector) in enumerate(article):
            words = " ".join(terms(passage.searchable))
            yield DataObject(
                {"digest": digest, "position": position, "terms": words},
                uuid=generate_uuid5(position, digest),  # a write that is retried adds nothing
                vector=vector.tolist(),
            )
