"""What the service needs of a search index. Postgres holds the truth; an index is a copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from countersign_contracts.conversation import Citation
from countersign_retriever.chunks import Chunk
from countersign_runtime.embedding import Vectors

NEIGHBOURS = 2


@dataclass(frozen=True, slots=True)
class Passage:
    """A chunk, with what is needed to cite it."""

    article_id: str
    title: str
    url: str | None
    chunk: Chunk

    @property
    def searchable(self) -> str:
        return self.chunk.searchable(self.title)

    @property
    def citation(self) -> Citation:
        section = self.chunk.section(self.title)
        return Citation(article_id=self.article_id, title=self.title, section=section, url=self.url)


@dataclass(frozen=True)
class Hit:
    passage: Passage
    similarity: float
    """The cosine to the query. Unlike a rank, it means the same in every help center."""
    neighbours: Sequence[Passage] = ()
    """Up to `NEIGHBOURS` passages on each side of it, in the same article."""


class Index(Protocol):
    async def load(self, passages: Sequence[Passage], vectors: Vectors) -> None:
        """Replaces the contents in one step. An article's passages are adjacent."""

    async def search(self, text: str, vector: Vectors, limit: int) -> list[Hit]:
        """The best passage of each of the best articles, best first."""
