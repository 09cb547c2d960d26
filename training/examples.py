"""Model-written help centers, each with messages that are labelled by the section that answers."""

import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from countersign_contracts.base import Frozen
from countersign_retriever.articles.article import Article
from countersign_retriever.search.index import Passage

_FOLDER = Path(__file__).parent / "help_centers"
BASIC = sorted(_FOLDER.glob("basic/*.toml"))
ADVANCED = sorted(_FOLDER.glob("advanced/*.toml"))
"""With more stories, more near misses, and paragraphs that mix several topics."""
HELD_OUT = sorted(_FOLDER.glob("held_out/*.toml"))
"""Like the advanced ones, but only for weighing the two models' scores."""
HEADLESS_EVERY = 5
"""Many shops write no headings, so some of these help centers are read without theirs."""


class Section(Frozen):
    heading: str
    text: str
    questions: list[str]

    def places_in(self, passages: Sequence[Passage]) -> list[int]:
        """Several if it was cut, and then either part may be what answers."""
        lines = [line for line in self.text.splitlines() if line.strip()]
        return [
            n for n, each in enumerate(passages) if any(line in each.chunk.text for line in lines)
        ]


class LabelledArticle(Frozen):
    title: str
    sections: list[Section]

    def as_article(self, *, headings: bool) -> Article:
        parts = (
            f"## {section.heading}\n{section.text}"
            if headings and section.heading
            else section.text
            for section in self.sections
        )
        return Article(id=self.title, title=self.title, body="\n\n".join(parts))


class Examples(Frozen):
    articles: list[LabelledArticle]
    unanswered: list[str]


def read(path: Path) -> Examples:
    return Examples.model_validate(tomllib.loads(path.read_text("utf-8")))


def read_all(files: Sequence[Path], first_headless: int) -> Iterator[tuple[Examples, bool]]:
    """Each with whether to keep its headings."""
    for number, path in enumerate(files):
        yield read(path), number % HEADLESS_EVERY != first_headless
