"""What a reader of any format yields, and how it says what is wrong with a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from countersign_contracts.base import Frozen, Text
from countersign_retriever.articles import Article


class Unreadable(Exception):
    """Nothing may be imported. The message names the file, the line and the cause."""


@dataclass(frozen=True)
class Published:
    place: str
    article: Article


@dataclass(frozen=True)
class Draft:
    id: str


Entry = Published | Draft


class _Visibility(Frozen):
    draft: bool | None = None
    published: bool | None = None
    """Jekyll's name for the opposite of `draft`."""


class _Named(Frozen):
    id: Text


def entry(place: str, fields: Mapping[str, Any]) -> Entry:
    try:
        visibility = _Visibility.model_validate(fields)
        if visibility.draft or visibility.published is False:
            return Draft(_Named.model_validate(fields).id.strip())
        return Published(place, Article.model_validate(fields))
    except ValidationError as error:
        causes = "; ".join(map(_cause, error.errors()))
        raise Unreadable(f"{place}: {causes}") from None


def _cause(mistake: Mapping[str, Any]) -> str:
    field = mistake["loc"][0]
    match mistake["type"]:
        case "missing":
            return f"`{field}` is missing"
        case "string_type":
            return f"`{field}` must be text"
        case "bool_parsing" | "bool_type":
            return f"`{field}` must be true or false"
        case "too_long" | "string_too_long":
            return f"`{field}` is over {mistake['ctx']['max_length']:,} characters"
    return f"`{field}` {mistake['msg'].removeprefix('Value error, ')}"
