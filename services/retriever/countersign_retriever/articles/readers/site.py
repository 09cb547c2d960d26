"""What a page's place in a docs site's folders means for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from countersign_retriever.articles.readers.entries import Published, SitePage, Skipped, entry
from countersign_retriever.articles.readers.pages import INDEX_NAMES
from countersign_retriever.articles.readers.visibility import Reason, withheld

_UNPUBLISHED_FOLDERS = {
    **dict.fromkeys(("_drafts", "drafts"), Reason.DRAFT),
    **dict.fromkeys(("_includes", "_layouts", "_partials", "_snippets"), Reason.HIDDEN),
}


def placed(root: Path, pages: Sequence[SitePage]) -> Iterator[Published | Skipped]:
    """Pages that would share an id are told apart by their folders."""
    uses = Counter(page.article.id for page in pages)
    folders = {page.file.parent: reason for page in pages for reason in _passed_down(page)}
    for page in pages:
        found = page.article
        name = qualified_id(root, page) if uses[found.id] > 1 else found.id
        if isinstance(found, Skipped):
            yield Skipped(name, found.reason)
        elif reason := _withheld_by_place(root, page.file, folders):
            yield Skipped(name, reason)
        else:
            yield entry(found.place, found.article.model_dump() | {"id": name})


def qualified_id(root: Path, page: SitePage) -> str:
    return "/".join((*page.file.relative_to(root).parent.parts, page.article.id))


def _passed_down(page: SitePage) -> Iterator[Reason]:
    """GitBook hides what is under a hidden page, and Hugo what is under a draft section."""
    if page.file.stem.lower() not in INDEX_NAMES:
        return
    inherited = ("hidden", "draft") if page.file.stem == "_index" else ("hidden",)
    own = {name: page.front_matter.get(name) for name in inherited}
    cascade = page.front_matter.get("cascade")
    for fields in (own, *(cascade if isinstance(cascade, list) else [cascade])):
        with suppress(ValidationError):
            if isinstance(fields, dict) and (reason := withheld(fields)):
                yield reason


def _withheld_by_place(root: Path, file: Path, folders: dict[Path, Reason]) -> Reason | None:
    for folder in file.relative_to(root).parents:
        if reason := folders.get(root / folder) or _UNPUBLISHED_FOLDERS.get(folder.name):
            return reason
    is_partial = file.name.startswith("_") and file.stem != "_index"
    return Reason.HIDDEN if is_partial else None
