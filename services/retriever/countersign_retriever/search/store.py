"""Articles and their embedded chunks in Postgres."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from sqlalchemy import (
    ARRAY,
    Exists,
    Row,
    Table,
    Text,
    any_,
    delete,
    exists,
    literal,
    select,
    tuple_,
    update,
)
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_retriever.articles.article import (
    POLICY_ARTICLE,
    Article,
    ImportRequest,
    ImportSummary,
)
from countersign_retriever.articles.chunks import Chunk
from countersign_retriever.search.index import NEIGHBOURS, Hit, Passage, Snapshot
from countersign_retriever.tables import articles, chunks, help_center
from countersign_runtime.models.embedding import Vectors
from countersign_runtime.store.database import Database

Embedded = Mapping[str, tuple[Sequence[Chunk], Vectors]]
"""Each article's chunks and their vectors, by the article's digest."""

_STORED_FLOAT = "<f4"
# Small enough that preparing one statement never holds up the event loop for long.
_ROWS_AT_ONCE = 500

_REVISION = select(help_center.c.revision)


class ArticleStore:
    def __init__(self, database: Database, recipe: str) -> None:
        self._database, self._recipe = database, recipe
        self._is_ours = (chunks.c.article_digest == articles.c.digest) & (chunks.c.recipe == recipe)
        self.passages = (
            select(articles.c.id, articles.c.title, articles.c.url, articles.c.digest)
            .add_columns(chunks.c.position, chunks.c.headings, chunks.c.text, chunks.c.excerpt)
            .add_columns(chunks.c.vector)
            .join(chunks, self._is_ours)
            .order_by(articles.c.id, chunks.c.position)
        )

    async def revision(self) -> int:
        async with self._database.reading() as db:
            return int((await db.execute(_REVISION)).scalar_one())

    async def embedded_digests(self) -> set[str]:
        async with self._database.reading() as db:
            return set(await db.scalars(select(articles.c.digest).where(self._has_chunks)))

    async def unembedded(self, limit: int) -> list[Article]:
        async with self._database.reading() as db:
            rows = await db.execute(select(articles).where(~self._has_chunks).limit(limit))
        return [Article.model_validate(row, from_attributes=True) for row in rows]

    async def snapshot(self) -> Snapshot:
        passages: list[Passage] = []
        digests: list[str] = []
        packed = bytearray()
        # One statement sees one state of the database, whatever commits while it is read.
        async with self._database.transaction() as work, work.db.stream(self.passages) as result:
            async for rows in result.partitions(_ROWS_AT_ONCE):
                passages += map(passage_of, rows)
                digests += (row.digest for row in rows)
                packed += b"".join(row.vector for row in rows)
        vectors = np.frombuffer(packed, _STORED_FLOAT).astype(np.float32, copy=False)
        return Snapshot(passages, vectors.reshape(len(passages), -1 if passages else 0), digests)

    async def hits(self, places: Mapping[str, int], vector: Vectors) -> list[Hit]:
        """For a position in each article, by its digest. Any that has changed is left out."""
        near = range(-NEIGHBOURS, NEIGHBOURS + 1)
        wanted = [(digest, best + step) for digest, best in places.items() for step in near]
        key = tuple_(chunks.c.article_digest, chunks.c.position)
        async with self._database.reading() as db:
            found = await db.execute(self.passages.where(key.in_(wanted)))
        rows = {(row.digest, row.position): row for row in found}
        hits = []
        for digest, best in places.items():
            if row := rows.get((digest, best)):
                around = (rows.get((digest, best + step)) for step in near if step)
                similarity = float(np.frombuffer(row.vector, _STORED_FLOAT) @ vector)
                hits.append(Hit(passage_of(row), similarity, [passage_of(r) for r in around if r]))
        return hits

    async def save(self, request: ImportRequest, embedded: Embedded) -> ImportSummary:
        given = {article.id: article for article in request.articles}
        async with self._database.transaction() as work:
            db = work.db
            await db.execute(_REVISION.with_for_update())  # one writer at a time
            rows = await db.execute(select(articles.c.id, articles.c.digest, articles.c.url))
            held = {row.id: row for row in rows}
            added = given.keys() - held.keys()
            left_out = held.keys() - given.keys() - {POLICY_ARTICLE}
            removed = left_out if request.replace else left_out & set(request.drafts)
            kept = given.keys() & held.keys()
            rewritten = {name for name in kept if held[name].digest != given[name].digest}
            moved = {name for name in kept - rewritten if held[name].url != given[name].url}

            doomed = literal(list(removed | rewritten), ARRAY(Text))
            await db.execute(delete(articles).where(articles.c.id == any_(doomed)))
            new = (given[name] for name in added | rewritten)
            await _insert(db, articles, (a.model_dump() | {"digest": a.digest} for a in new))
            for name in moved:
                await db.execute(update(articles).filter_by(id=name).values(url=given[name].url))
            await self._insert_chunks(db, embedded)
            if added or removed or rewritten or moved:
                await db.execute(update(help_center).values(revision=help_center.c.revision + 1))
        updated = len(rewritten | moved)
        return ImportSummary(
            added=len(added), updated=updated, unchanged=len(kept) - updated, removed=len(removed)
        )

    async def save_policy_article(self, article: Article | None, revision: int) -> None:
        """The next load embeds it. An older revision that arrives late changes nothing."""
        newer = update(help_center).where(help_center.c.policy_revision < revision)
        it = articles.c.id == POLICY_ARTICLE
        async with self._database.transaction() as work:
            db = work.db
            if not (await db.execute(newer.values(policy_revision=revision))).rowcount:
                return
            if await db.scalar(select(articles.c.digest).where(it)) == (article and article.digest):
                return
            await db.execute(delete(articles).where(it))
            if article:
                await db.execute(
                    insert(articles), article.model_dump() | {"digest": article.digest}
                )
            await db.execute(update(help_center).values(revision=help_center.c.revision + 1))

    async def add_chunks(self, embedded: Embedded) -> None:
        """For articles that are already stored. Any that has changed since is passed over."""
        async with self._database.transaction() as work:
            await work.db.execute(_REVISION.with_for_update())
            digests = select(articles.c.digest).where(articles.c.digest.in_(embedded))
            current = await work.db.scalars(digests)
            await self._insert_chunks(work.db, {digest: embedded[digest] for digest in current})

    @property
    def _has_chunks(self) -> Exists:
        return exists().where(self._is_ours)

    async def _insert_chunks(self, db: AsyncConnection, embedded: Embedded) -> None:
        rows = (
            {
                "article_digest": digest,
                "recipe": self._recipe,
                "position": position,
                "headings": list(chunk.headings),
                "text": chunk.text,
                "excerpt": chunk.excerpt,
                "vector": vectors[position].astype(_STORED_FLOAT).tobytes(),
            }
            for digest, (pieces, vectors) in embedded.items()
            for position, chunk in enumerate(pieces)
        )
        await _insert(db, chunks, rows)


async def _insert(db: AsyncConnection, table: Table, rows: Iterator[dict[str, Any]]) -> None:
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        # Another replica may have embedded the same article meanwhile.
        await db.execute(insert(table).on_conflict_do_nothing(), batch)


def passage_of(row: Row[*tuple[Any, ...]]) -> Passage:
    chunk = Chunk(tuple(row.headings), row.text, row.excerpt)
    return Passage(row.id, row.title, row.url, chunk)
