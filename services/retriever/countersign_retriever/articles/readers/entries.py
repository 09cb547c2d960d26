"""What a reader of any format yields, and how it says what is wrong with a file."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, Protocol

from pydantic import ConfigDict, ValidationError

from countersign_contracts.base import Frozen, Text
from countersign_retriever.articles.article import Article
from countersign_retriever.articles.readers.visibility import Reason, withheld
from countersign_runtime.text.files import decode

_NESTING_TAG = re.compile(r"<(/?)(?:div|span|section|blockquote|ul|ol|table|font|b|i)\b", re.I)
_DEEPEST = 1000


class Unreadable(Exception):
    """Nothing may be imported. The message names the file, the line and the cause."""


class NotArticles(Unreadable):
    """A sound file about something else, such as a site's settings. A folder may hold those."""


@dataclass(frozen=True)
class Published:
    place: str
    article: Article

    @property
    def id(self) -> str:
        return self.article.id


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: Reason


@dataclass(frozen=True)
class ExportPage:
    """What one file of an export says about the whole."""

    export: str
    ids: set[str]
    total: int | None
    more_follow: bool


@dataclass(frozen=True)
class SitePage:
    """An article that is a file of its own, so that its folder has a say in it."""

    file: Path
    article: Published | Skipped
    front_matter: Mapping[str, Any]
    has_gaps: bool


Entry = Published | Skipped | ExportPage | SitePage


class Reader(Protocol):
    def __call__(self, path: Path) -> Iterable[Entry]:
        """Everything in one file, or `Unreadable`."""


class _Named(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Text


def text_of(path: Path, decode: Callable[[bytes], str] = decode) -> str:
    try:
        return decode(path.read_bytes())
    except ValueError as error:
        raise Unreadable(f"{path}: {error}") from None


def entry(
    place: str, fields: Mapping[str, Any], *, may_be_empty: bool = False
) -> Published | Skipped:
    try:
        if reason := withheld(fields):
            return Skipped(_Named.model_validate(fields).id.strip(), reason)
        if may_be_empty and not fields["body"].strip():
            return Skipped(_Named.model_validate(fields).id.strip(), Reason.EMPTY)
        article = Article.model_validate(fields)
    except ValidationError as error:
        raise refusal(place, error) from None
    refuse_deep_nesting(place, article.body)
    return Published(place, article)


def refuse_deep_nesting(place: str, html: str) -> None:
    """Before it is parsed, which takes time by the square of the depth."""
    steps = (-1 if closes else 1 for closes in _NESTING_TAG.findall(html))
    if max(accumulate(steps), default=0) > _DEEPEST:
        raise Unreadable(f"{place}: the HTML is nested too deeply")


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
