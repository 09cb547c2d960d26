"""What a page's place in a docs site's folders means for it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from countersign_retriever.markup.templates import has_gaps
from countersign_retriever.readers.entries import Entry, Published, Skipped, entry
from countersign_retriever.readers.front_matter import split_front_matter
from countersign_retriever.readers.pages import INDEX_NAMES, filled
from countersign_retriever.readers.visibility import Reason, withheld

_UNPUBLISHED_FOLDERS = {
    **dict.fromkeys(("_drafts", "drafts"), Reason.DRAFT),
    **dict.fromkeys(("_includes", "_layouts", "_partials", "_snippets"), Reason.HIDDEN),
}


class Site:
    def __init__(self, root: Path) -> None:
        self.unfilled: list[str] = []
        self._root = root if root.is_dir() else root.parent
        self._pages: dict[Path, Published | Skipped] = {}
        self._withheld_folders: dict[Path, Reason] = {}

    def add(self, file: Path, text: str, page: Entry) -> None:
        assert isinstance(page, Published | Skipped)
        place = file.relative_to(self._root)
        self._pages[place] = page
        front_matter, body = split_front_matter(file, text)
        if isinstance(page, Published) and has_gaps(filled(body, front_matter)):
            self.unfilled.append(str(place))
        if file.stem.lower() in INDEX_NAMES:
            # GitBook hides what is under a hidden page, and Hugo what is under a draft section.
            inherited = ("hidden", "draft") if file.stem == "_index" else ("hidden",)
            cascade = front_matter.get("cascade")
            own = {name: front_matter.get(name) for name in inherited}
            for fields in (own, *(cascade if isinstance(cascade, list) else [cascade])):
                with suppress(ValidationError):
                    if isinstance(fields, dict) and (reason := withheld(fields)):
                        self._withheld_folders[place.parent] = reason

    def entries(self) -> Iterator[Entry]:
        """Pages that would share an id are told apart by their folders."""
        uses = Counter(page.id for page in self._pages.values())
        for place, page in self._pages.items():
            name = _qualified(place, page.id) if uses[page.id] > 1 else page.id
            if isinstance(page, Skipped):
                yield Skipped(name, page.reason)
            elif reason := self._withheld(place):
                yield Skipped(name, reason)
            else:
                yield entry(page.place, page.article.model_dump() | {"id": name})

    def possible_ids(self) -> set[str]:
        """A page's id changes when a namesake comes or goes, and its old copy must not stay."""
        pages = self._pages.items()
        return {name for place, page in pages for name in (page.id, _qualified(place, page.id))}

    def _withheld(self, place: Path) -> Reason | None:
        for folder in place.parents:
            if reason := self._withheld_folders.get(folder, _UNPUBLISHED_FOLDERS.get(folder.name)):
                return reason
        is_partial = place.name.startswith("_") and place.stem != "_index"
        return Reason.HIDDEN if is_partial else None


def _qualified(place: Path, name: str) -> str:
    return "/".join((*place.parent.parts, name))
