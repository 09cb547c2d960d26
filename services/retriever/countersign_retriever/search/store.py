"""Articles and their embedded chunks in Postgres."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np
from sqlalchemy import (
    ARRAY,
    ColumnElement,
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

from countersign_contracts.base import now
from countersign_contracts.shop import FileImported
from countersign_retriever.articles.article import (
    POLICY_ARTICLE,
    Article,
    ImportRequest,
    ImportSummary,
)
from countersign_retriever.articles.chunks import Chunk
from countersign_retriever.articles.merging import Held, Merge, merge
from countersign_retriever.search.index import NEIGHBOURS, Hit, Passage, Snapshot
from countersign_retriever.tables import articles, chunks, deleted_articles, help_center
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

    async def save(
        self, request: ImportRequest, embedded: Embedded, by: str, file: str
    ) -> ImportSummary:
        async with self._database.transaction() as work:
            db = work.db
            await take_turn(db)
            held = await db.execute(select(*(articles.c[name] for name in Held._fields)))
            deleted = set(await db.scalars(select(deleted_articles.c.id)))
            merged = merge(request, (Held(*row) for row in held), deleted)
            await _apply(db, merged, {article.id: article for article in request.articles}, by)
            passed_over = merged.kept | merged.still_deleted
            taken = (a.digest for a in request.articles if a.id not in passed_over)
            await self.insert_chunks(db, {key: embedded[key] for key in taken if key in embedded})
            summary = merged.summary
            if merged.changes_anything:
                await note_change(db)
            if merged.changes_anything or file:
                options = request.model_dump(
                    include={"replace", "overwrite"}, exclude_defaults=True
                )
                work.emit(
                    FileImported(
                        by=by, holds="articles", file=file, counts=summary.counts, options=options
                    )
                )
        return summary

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
            await note_change(db)

    async def add_chunks(self, embedded: Embedded) -> None:
        """For articles that are already stored. Any that has changed since is passed over."""
        async with self._database.transaction() as work:
            await take_turn(work.db)
            digests = select(articles.c.digest).where(articles.c.digest.in_(embedded))
            current = await work.db.scalars(digests)
            await self.insert_chunks(work.db, {digest: embedded[digest] for digest in current})

    @property
    def _has_chunks(self) -> Exists:
        return exists().where(self._is_ours)

    async def insert_chunks(self, db: AsyncConnection, embedded: Embedded) -> None:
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


async def take_turn(db: AsyncConnection) -> None:
    """One writer at a time."""
    await db.execute(_REVISION.with_for_update())


async def note_change(db: AsyncConnection) -> None:
    """Every replica's index is then behind, and catches up."""
    await db.execute(update(help_center).values(revision=help_center.c.revision + 1))


async def set_aside(db: AsyncConnection, ids: Set[str], by: str) -> None:
    """Moves them to the deleted articles."""
    taken = await db.execute(delete(articles).where(_among(articles, ids)).returning(articles))
    deletion = {"edited_by": by, "edited_at": now()}
    await _insert(db, deleted_articles, (dict(row) | deletion for row in taken.mappings()))


async def _apply(db: AsyncConnection, merged: Merge, given: Mapping[str, Article], by: str) -> None:
    await set_aside(db, merged.removed & merged.edited, by)
    await db.execute(delete(articles).where(_among(articles, merged.removed | merged.rewritten)))
    await db.execute(delete(deleted_articles).where(_among(deleted_articles, merged.added)))
    new = (given[name] for name in merged.added | merged.rewritten)
    await _insert(db, articles, (a.model_dump() | {"digest": a.digest} for a in new))
    # An edited article that its source has caught up with is the import's again.
    for name in merged.moved | (merged.unchanged & merged.edited):
        as_imported = {
            "url": given[name].url,
            "imported": True,
            "edited_by": None,
            "edited_at": None,
        }
        await db.execute(update(articles).filter_by(id=name).values(as_imported))


def _among(table: Table, ids: Set[str]) -> ColumnElement[bool]:
    return table.c.id == any_(literal(list(ids), ARRAY(Text)))


async def _insert(db: AsyncConnection, table: Table, rows: Iterator[dict[str, Any]]) -> None:
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        # Another replica may have embedded the same article meanwhile.
        await db.execute(insert(table).on_conflict_do_nothing(), batch)


def passage_of(row: Row[*tuple[Any, ...]]) -> Passage:
    chunk = Chunk(tuple(row.headings), row.text, row.excerpt)
    return Passage(row.id, row.title, row.url, chunk)
