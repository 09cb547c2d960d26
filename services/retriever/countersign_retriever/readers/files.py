"""Finds the files under a path, and hands each to the reader of its format."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from countersign_retriever.articles import Article
from countersign_retriever.readers.entries import Draft, Entry, Unreadable
from countersign_retriever.readers.json_lines import read_json_lines
from countersign_retriever.readers.markdown import read_markdown
from countersign_runtime.textfiles import decode

READERS: dict[str, Callable[[Path, str], Iterator[Entry]]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}
_FORMATS = "Markdown (.md) or JSON Lines (.jsonl)"
# Hidden files, Word's lock files, and what macOS adds to a zip file.
_LITTER = (".", "~$", "__MACOSX")


@dataclass
class Found:
    articles: list[Article] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    other_files: list[Path] = field(default_factory=list)
    """In the folder, but of no format that is read."""


def read_articles(path: Path) -> Found:
    """At least one article, or `Unreadable`."""
    try:
        found = _read(path)
    except OSError as error:
        raise Unreadable(f"{error.filename or path}: {error.strerror}") from None
    if not found.articles:
        cause = "holds only drafts" if found.drafts else f"holds no articles in {_FORMATS}"
        raise Unreadable(f"{path} {cause}")
    return found


def _read(path: Path) -> Found:
    if path.is_dir():
        files = sorted(_files_under(path))
    elif path.stat() and path.suffix.lower() not in READERS:
        raise Unreadable(f"{path}: not a folder, {_FORMATS}")
    else:
        files = [path]
    found = Found(other_files=[file for file in files if file.suffix.lower() not in READERS])
    places: dict[str, str] = {}
    for entry in (entry for file in files for entry in _entries(file)):
        if isinstance(entry, Draft):
            found.drafts.append(entry.id)
        elif (name := entry.article.id) in places:
            raise Unreadable(
                f"{entry.place}: the id {name!r} is already used by {places[name]}; "
                "give one of them another `id`"
            )
        else:
            places[name] = entry.place
            found.articles.append(entry.article)
    return found


def _entries(file: Path) -> Iterator[Entry]:
    if reader := READERS.get(file.suffix.lower()):
        try:
            text = decode(file.read_bytes())
        except ValueError as error:
            raise Unreadable(f"{file}: {error}") from None
        yield from reader(file, text)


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
