"""What a reader of any format yields, and how it says what is wrong with a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pydantic import ValidationError

from countersign_contracts.base import Frozen, Text
from countersign_retriever.articles import Article


class Unreadable(Exception):
    """Nothing may be imported. The message names the file, the line and the cause."""


class NotArticles(Unreadable):
    """A sound file about something else, such as a site's settings. A folder may hold those."""


@dataclass(frozen=True)
class Published:
    place: str
    article: Article


class Reason(StrEnum):
    DRAFT = "Drafts"
    ARCHIVED = "Archived articles"
    RESTRICTED = "Restricted articles"
    EMPTY = "Articles without text"


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: Reason


@dataclass(frozen=True)
class Page:
    """What one file of an export says about the whole."""

    export: str
    ids: set[str]
    total: int | None
    more_follow: bool


Entry = Published | Skipped | Page


class _Visibility(Frozen):
    draft: bool | None = None
    published: bool | None = None
    """Jekyll's name for the opposite of `draft`."""


class _Named(Frozen):
    id: Text


def entry(place: str, fields: Mapping[str, Any], *, may_be_empty: bool = False) -> Entry:
    try:
        visibility = _Visibility.model_validate(fields)
        if visibility.draft or visibility.published is False:
            return Skipped(_Named.model_validate(fields).id.strip(), Reason.DRAFT)
        if may_be_empty and not fields["body"].strip():
            return Skipped(_Named.model_validate(fields).id.strip(), Reason.EMPTY)
        return Published(place, Article.model_validate(fields))
    except ValidationError as error:
        raise refusal(place, error) from None


def refusal(place: str, error: ValidationError) -> Unreadable:
    return Unreadable(f"{place}: {'; '.join(map(_cause, error.errors()))}")


def _cause(mistake: Mapping[str, Any]) -> str:
    field = ".".join(map(str, mistake["loc"]))
    match mistake["type"]:
        case "missing":
            return f"`{field}` is missing"
        case "string_type":
            return f"`{field}` must be text"
        case "bool_parsing" | "bool_type":
            return f"`{field}` must be true or false"
        case "int_parsing" | "int_type":
            return f"`{field}` must be a whole number"
        case "literal_error":
            return f"`{field}` must be {mistake['ctx']['expected']}"
        case "too_long" | "string_too_long":
            return f"`{field}` is over {mistake['ctx']['max_length']:,} characters"
    return f"`{field}` {mistake['msg'].removeprefix('Value error, ')}"
