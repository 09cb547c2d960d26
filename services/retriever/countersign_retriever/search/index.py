"""What the service needs of a search index. Postgres holds the truth; an index is a copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from countersign_contracts.conversation import Citation
from countersign_retriever.articles.chunks import Chunk
from countersign_runtime.models.embedding import Vectors

NEIGHBOURS = 2
RIVALS = 4
"""How many of the next-best articles show what a chance match looks like for a question."""

Ranking = Literal["keyword", "vector", "hybrid"]
"""Customers always get `hybrid`. The others are there to be compared with it."""
KEYWORD_WEIGHT: dict[Ranking, float] = {"keyword": 1, "vector": 0, "hybrid": 0.3}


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
    def prose(self) -> str:
        """As the reranker's models read it."""
        return f"{': '.join((self.title, *self.chunk.headings))}. {self.chunk.text}"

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


@dataclass(frozen=True)
class Snapshot:
    """Every passage, with its vector and its article's digest. An article's are adjacent."""

    passages: list[Passage]
    vectors: Vectors
    digests: list[str]


class Behind(Exception):
    """The index cannot answer this search until it is loaded again."""


class Index(Protocol):
    async def holds(self, revision: int) -> bool: ...

    async def load(self, revision: int) -> None:
        """Replaces the contents in one step, or waits a moment for a replica that is doing so."""

    async def search(
        self, text: str, vector: Vectors, limit: int, ranking: Ranking = "hybrid"
    ) -> list[Hit]:
        """The best passage of each of the best articles, best first. Never a removed one."""
