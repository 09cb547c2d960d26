"""Changes to what the agent works from. Each commits with its change, for the audit log."""

from typing import Literal

from countersign_contracts.base import Event

COMMAND_LINE = "cli:operator"
"""Who made a change that came with the operator's token."""

ArticleChange = Literal["written", "edited", "deleted", "restored", "purged"]


class PolicyChanged(Event):
    """The policy's text has been replaced."""

    by: str
    note: str = ""
    revision: int
    old_version: str | None
    """None for the first policy."""
    new_version: str
    changes: tuple[str, ...]
    """One for each key whose value differs, so none if only comments or layout do."""


class ArticleChanged(Event):
    """An admin has changed one article of the help center."""

    by: str
    change: ArticleChange
    article_id: str
    title: str


class FileImported(Event):
    """An admin's upload has been stored, or an import has changed the help center."""

    by: str
    holds: Literal["orders", "products", "articles"]
    file: str = ""
    counts: dict[str, int]
    options: dict[str, str | bool] = {}
    """Those that were not left at their defaults."""
