"""What an import does to the stored articles. Unless told to, it undoes no work in the console."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import NamedTuple

from countersign_retriever.articles.article import POLICY_ARTICLE, ImportRequest, ImportSummary


class Held(NamedTuple):
    id: str
    digest: str
    url: str | None
    edited_by: str | None


@dataclass(frozen=True)
class Merge:
    """Sets of ids."""

    added: Set[str]
    rewritten: Set[str]
    moved: Set[str]
    """Only the address differs."""
    unchanged: Set[str]
    removed: Set[str]
    kept: Set[str]
    still_deleted: Set[str]
    edited: Set[str]
    """All that had been written or edited in the console."""

    @property
    def changes_anything(self) -> bool:
        return bool(self.added or self.rewritten or self.moved or self.removed)

    @property
    def summary(self) -> ImportSummary:
        updated = self.rewritten | self.moved
        return ImportSummary(
            added=len(self.added),
            updated=len(updated),
            unchanged=len(self.unchanged),
            removed=len(self.removed),
            kept=sorted(self.kept),
            still_deleted=sorted(self.still_deleted),
            overwritten=sorted(updated & self.edited),
            taken_down=sorted(self.removed & self.edited),
        )


def merge(request: ImportRequest, stored: Iterable[Held], deleted: Set[str]) -> Merge:
    given = {article.id: article for article in request.articles}
    held = {each.id: each for each in stored}
    edited = {name for name, each in held.items() if each.edited_by}
    both = given.keys() & held.keys()
    rewritten = {name for name in both if held[name].digest != given[name].digest}
    moved = {name for name in both - rewritten if held[name].url != given[name].url}
    left_out = held.keys() - given.keys() - {POLICY_ARTICLE}
    # What its source no longer publishes comes down even if it was edited.
    withdrawn = left_out & set(request.drafts)
    replaced = left_out - withdrawn if request.replace else set()
    kept = set() if request.overwrite else (rewritten | moved | replaced) & edited
    still_deleted = set() if request.overwrite else given.keys() & deleted
    return Merge(
        added=given.keys() - held.keys() - still_deleted,
        rewritten=rewritten - kept,
        moved=moved - kept,
        unchanged=both - rewritten - moved,
        removed=withdrawn | (replaced - kept),
        kept=kept,
        still_deleted=still_deleted,
        edited=edited,
    )
