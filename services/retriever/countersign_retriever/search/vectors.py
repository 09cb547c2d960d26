"""How an article becomes vectors."""

import numpy as np

from countersign_retriever.articles.article import Article
from countersign_retriever.articles.chunks import Chunk, cut
from countersign_runtime.models.embedding import Embedder, Vectors

VERSION = 2
"""Raise it when an article would be cut, worded or embedded differently: all are embedded again."""

HEADING_WEIGHT = 0.5


def recipe_of(embedder: Embedder) -> str:
    """Vectors can be compared only with others of the same recipe."""
    return f"{embedder.name} v{VERSION}"


def embed_article(embedder: Embedder, article: Article) -> tuple[list[Chunk], Vectors]:
    """Its chunks, and a unit vector for each. It blocks, so call it in a thread."""
    chunks = cut(article)
    names = [chunk.section(article.title) for chunk in chunks]
    distinct = list(dict.fromkeys(names))
    headings = dict(zip(distinct, embedder.embed(distinct), strict=True))
    # A heading is the nearest thing to the question, and a long text would drown it.
    vectors = embedder.embed([chunk.searchable(article.title) for chunk in chunks])
    vectors += HEADING_WEIGHT * np.array([headings[name] for name in names])
    return chunks, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
