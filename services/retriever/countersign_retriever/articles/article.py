"""A help-center article, as every reader produces it and the internal port takes it."""

import hashlib
from collections import Counter
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from countersign_contracts.base import Frozen, Text

LONGEST_BODY = 500_000
POLICY_ARTICLE = "countersign-refund-policy"
"""The id of the article that is generated from the refund policy. No import touches it."""


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


def _one_line(text: str) -> str:
    return " ".join(_filled(text).split())


def _link(text: str | None) -> str | None:
    """Customers click it, so a scheme such as `javascript:` must never get through."""
    url = (text or "").strip()
    if not url:
        return None
    parts = urlsplit(url)
    if not (url.startswith("/") or (parts.scheme in ("http", "https") and parts.netloc)):
        raise ValueError("must begin with https://, http:// or /")
    return url


class Article(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[Text, Field(max_length=200), AfterValidator(_one_line)]
    title: Annotated[Text, Field(max_length=500), AfterValidator(_one_line)]
    body: Annotated[Text, Field(max_length=LONGEST_BODY), AfterValidator(_filled)]
    """Markdown. A reader of any other format converts to it."""
    url: Annotated[Text | None, AfterValidator(_link)] = None

    @property
    def digest(self) -> str:
        """Changes with whatever is embedded, so not with the address."""
        return hashlib.sha256("\0".join((self.id, self.title, self.body)).encode()).hexdigest()


class ImportRequest(Frozen):
    articles: list[Article]
    replace: bool = False
    overwrite: bool = False
    """Whether it also undoes what was written, edited or deleted in the console."""
    drafts: list[Text] = []
    """Ids that are not public. Any that were imported earlier are removed."""

    @model_validator(mode="after")
    def _cannot_wipe_the_help_center(self) -> Self:
        if not self.articles and (self.replace or not self.drafts):
            raise ValueError("there are no articles to import")
        return self

    @model_validator(mode="after")
    def _ids_are_unique(self) -> Self:
        if any(article.id == POLICY_ARTICLE for article in self.articles):
            raise ValueError(f"the id {POLICY_ARTICLE!r} is kept for the generated article")
        for name, uses in Counter(article.id for article in self.articles).items():
            if uses > 1:
                raise ValueError(f"the id {name!r} is used by {uses} articles")
        return self


class ImportSummary(Frozen):
    added: int
    updated: int
    unchanged: int
    removed: int

    # The ids of those that someone had worked on in the console.
    kept: list[str] = []
    still_deleted: list[str] = []
    overwritten: list[str] = []
    taken_down: list[str] = []

    @property
    def counts(self) -> dict[str, int]:
        return self.model_dump(include={"added", "updated", "unchanged", "removed"})
