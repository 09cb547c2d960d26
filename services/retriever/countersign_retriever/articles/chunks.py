"""Cuts an article into passages that are short enough to embed and never cross a heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

from countersign_retriever.articles.article import Article
from countersign_retriever.articles.markup.sections import split_sections

CHUNK_CHARACTERS = 800
EXCERPT_CHARACTERS = 2000

# From the best place to cut to the worst: paragraph, list item or line, sentence, word.
_BREAKS = tuple(map(re.compile, (r"\n\n", r"\n(?! )", r"(?<!\d)[.!?]\s|\n", r"\s")))
_LINK_ADDRESS = re.compile(r" \(https?://[^\s()]{1,2000}\)")


@dataclass(frozen=True, slots=True)
class Chunk:
    headings: tuple[str, ...]
    """Those above it, without the article's title."""
    text: str
    excerpt: str
    """What a customer is sent: the whole section, or as much of it as fits around `text`."""

    def section(self, title: str) -> str:
        return self.headings[-1] if self.headings else title

    def searchable(self, title: str) -> str:
        """With its headings, since "It takes two days" alone is about nothing."""
        return "\n".join((title, *self.headings, _LINK_ADDRESS.sub("", self.text)))


def cut(article: Article) -> list[Chunk]:
    """An article with no text to show still gets one chunk, which is never an answer."""
    chunks = []
    for section in split_sections(article.body):
        headings = tuple(h for h in section.headings if h.casefold() != article.title.casefold())
        pieces = list(_pieces(section.text))
        chunks += [
            Chunk(headings, piece.strip(), _excerpt(pieces, position))
            for position, piece in enumerate(pieces)
            if piece.strip()
        ]
    return chunks or [Chunk((), "", "")]


def _pieces(text: str) -> Iterator[str]:
    """Of about equal length, so that no section ends in a scrap. Joined, they are `text`."""
    start = 0
    while (remaining := len(text) - start) > CHUNK_CHARACTERS:
        ideal = remaining // ceil(remaining / CHUNK_CHARACTERS)
        end = start + _best_break(text[start : start + CHUNK_CHARACTERS], ideal)
        yield text[start:end]
        start = end
    yield text[start:]


def _best_break(window: str, ideal: int) -> int:
    for pattern in _BREAKS:
        if places := [found.end() for found in pattern.finditer(window, ideal // 2)]:
            return min(places, key=lambda place: abs(place - ideal))
    return ideal


def _excerpt(pieces: list[str], position: int) -> str:
    """Grows forwards first, because an answer follows the words that name its question."""
    first, last, size = position, position, len(pieces[position])
    while last + 1 < len(pieces) and size + len(pieces[last + 1]) <= EXCERPT_CHARACTERS:
        last += 1
        size += len(pieces[last])
    while first > 0 and size + len(pieces[first - 1]) <= EXCERPT_CHARACTERS:
        first -= 1
        size += len(pieces[first])
    before, after = "… " * (first > 0), " …" * (last + 1 < len(pieces))
    return before + "".join(pieces[first : last + 1]).strip() + after
