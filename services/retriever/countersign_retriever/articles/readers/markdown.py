"""Markdown and MDX files."""

from collections.abc import Iterator
from pathlib import Path

from countersign_retriever.articles.article import LONGEST_BODY
from countersign_retriever.articles.markup.sections import opening_heading
from countersign_retriever.articles.readers.entries import (
    Entry,
    Unreadable,
    refuse_deep_nesting,
    text_of,
)
from countersign_retriever.articles.readers.front_matter import split_front_matter
from countersign_retriever.articles.readers.pages import INDEX_NAMES, filled, site_page


def read_markdown(path: Path) -> Iterator[Entry]:
    text = text_of(path)
    # A save that failed must not take its article down. Generators do need empty index pages.
    if not text.strip() and path.stem.lower() not in INDEX_NAMES:
        raise Unreadable(f"{path}: `body` is empty")
    refuse_deep_nesting(str(path), text)
    front_matter, body = split_front_matter(path, text)
    body = filled(body, front_matter)
    title = front_matter.get("title") or opening_heading(body[:LONGEST_BODY]) or None
    yield site_page(path, front_matter | {"title": title, "body": body}, body)
