"""Finds the files under a path, and hands each to the reader of its format."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from countersign_retriever.articles.article import Article
from countersign_retriever.articles.readers.entries import (
    Entry,
    ExportPage,
    NotArticles,
    Published,
    Reader,
    SitePage,
    Skipped,
    Unreadable,
)
from countersign_retriever.articles.readers.exports import read_export
from countersign_retriever.articles.readers.html import read_html
from countersign_retriever.articles.readers.json_lines import read_json_lines
from countersign_retriever.articles.readers.markdown import read_markdown
from countersign_retriever.articles.readers.site import placed, qualified_id
from countersign_retriever.articles.readers.visibility import Reason

READERS: dict[str, Reader] = {
    ".md": read_markdown,
    ".mdx": read_markdown,
    ".markdown": read_markdown,
    ".html": read_html,
    ".htm": read_html,
    ".json": read_export,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}
_FORMATS = "Markdown (.md, .mdx), HTML (.html), JSON Lines (.jsonl) or an export (.json)"
# Hidden files, Word's lock files, what macOS adds to a zip file, and a site's libraries.
_LITTER = (".", "~$", "__MACOSX", "node_modules")


@dataclass
class Found:
    articles: list[Article] = field(default_factory=list)
    skipped: dict[Reason, list[str]] = field(default_factory=dict)
    former_ids: set[str] = field(default_factory=set)
    """A page's id changes when a namesake comes or goes, and its old copy must not stay."""
    unfilled: list[str] = field(default_factory=list)
    """Articles that lack what only their site's generator could put in."""
    other_files: list[Path] = field(default_factory=list)
    """In the folder, but of no format that is read."""
    missing_pages: list[str] = field(default_factory=list)
    """A sentence for each export that says there is more of it."""


def read_articles(path: Path) -> Found:
    """At least one article, even if a skipped one, or `Unreadable`."""
    try:
        found = _read(path)
    except OSError as error:
        raise Unreadable(f"{error.filename or path}: {error.strerror}") from None
    if not (found.articles or found.skipped):
        raise Unreadable(f"{path} holds no articles in {_FORMATS}")
    return found


def _read(path: Path) -> Found:
    if path.is_dir():
        files = sorted(_files_under(path))
    elif path.stat() and path.suffix.lower() not in READERS:
        raise Unreadable(f"{path}: not a folder, {_FORMATS}")
    else:
        files = [path]
    found = Found(other_files=[file for file in files if file.suffix.lower() not in READERS])
    entries: list[Entry] = []
    for file in files:
        try:
            if reader := READERS.get(file.suffix.lower()):
                entries += reader(file)
        except NotArticles:
            if file == path:
                raise
            found.other_files.append(file)
    root = path if path.is_dir() else path.parent
    pages = [entry for entry in entries if isinstance(entry, SitePage)]
    found.former_ids = {name for p in pages for name in (p.article.id, qualified_id(root, p))}
    found.unfilled = [
        p.article.id for p in pages if p.has_gaps and isinstance(p.article, Published)
    ]
    _gather(found, [*entries, *placed(root, pages)])
    return found


def _gather(found: Found, entries: list[Entry]) -> None:
    places: dict[str, str] = {}
    exports: dict[str, list[ExportPage]] = {}
    for entry in entries:
        match entry:
            case ExportPage(export):
                exports.setdefault(export, []).append(entry)
            case Skipped(name, reason):
                found.skipped.setdefault(reason, []).append(name)
            case Published(place, article) if article.id in places:
                raise Unreadable(
                    f"{place}: the id {article.id!r} is already used by {places[article.id]}; "
                    "give one of them another `id`"
                )
            case Published(place, article):
                places[article.id] = place
                found.articles.append(article)
    found.missing_pages = [gap for pages in exports.values() if (gap := _gap(pages))]


def _gap(pages: list[ExportPage]) -> str | None:
    held = len({name for page in pages for name in page.ids})
    if held < (total := max(page.total or 0 for page in pages)):
        return f"The {pages[0].export} has {held:,} of its {total:,} articles"
    if all(page.more_follow for page in pages):
        return f"The {pages[0].export} says that more pages follow"
    return None


def _files_under(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error  # passing over a folder would make `--replace` remove its articles

    visited: set[Path] = set()
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_LITTER))
        yield from (Path(folder, name) for name in files if not name.startswith(_LITTER))
