"""One page of the article list, as Zendesk's, Intercom's or Chatwoot's API returns it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import AliasChoices, AliasPath, Field, ValidationError

from countersign_contracts.base import Frozen, Text
from countersign_retriever.articles.readers.entries import (
    Entry,
    ExportPage,
    NotArticles,
    Skipped,
    Unreadable,
    entry,
    refusal,
    text_of,
)
from countersign_retriever.articles.readers.html import to_markdown
from countersign_retriever.articles.readers.visibility import Reason


class _Exported(Frozen):
    body_is_html: ClassVar[bool] = True

    id: Text
    title: Text | None = None
    body: Text | None
    url: Text | None = None

    @property
    def withheld(self) -> Reason | None:
        raise NotImplementedError


class _Zendesk(_Exported):
    url: Text | None = Field(None, validation_alias="html_url")  # its `url` is the API's
    draft: bool = False
    user_segment_id: Text | None = None
    user_segment_ids: list[Text] | None = None

    @property
    def withheld(self) -> Reason | None:
        if self.draft:
            return Reason.DRAFT
        return Reason.RESTRICTED if self.user_segment_id or self.user_segment_ids else None


class _Intercom(_Exported):
    state: Literal["published", "draft"]

    @property
    def withheld(self) -> Reason | None:
        return Reason.DRAFT if self.state == "draft" else None


class _Chatwoot(_Exported):
    body_is_html: ClassVar[bool] = False

    body: Text | None = Field(validation_alias="content")
    status: Literal["published", "draft", "archived"]

    @property
    def withheld(self) -> Reason | None:
        return {"draft": Reason.DRAFT, "archived": Reason.ARCHIVED}.get(self.status)


class _Paging(Frozen):
    """What any of the three says about its other pages."""

    total: int | None = Field(
        None,
        validation_alias=AliasChoices("count", "total_count", AliasPath("meta", "articles_count")),
    )
    has_more: bool | None = Field(None, validation_alias=AliasPath("meta", "has_more"))
    next_page: Any = Field(
        None, validation_alias=AliasChoices("next_page", AliasPath("pages", "next"))
    )
    page: int = Field(1, validation_alias=AliasPath("pages", "page"))
    pages: int = Field(1, validation_alias=AliasPath("pages", "total_pages"))

    @property
    def more_follow(self) -> bool:
        return bool(self.has_more or self.next_page or self.page < self.pages)


_BY_LIST: dict[str, tuple[str, type[_Exported]]] = {
    "articles": ("Zendesk", _Zendesk),
    "data": ("Intercom", _Intercom),
    "payload": ("Chatwoot", _Chatwoot),
}


def read_export(path: Path) -> Iterator[Entry]:
    text = text_of(path)
    document = _parse(path, text)
    lists = document if isinstance(document, dict) else {}
    if not (key := next((key for key in _BY_LIST if isinstance(lists.get(key), list)), None)):
        raise NotArticles(
            f"{path}: not an export of Zendesk, Intercom or Chatwoot, which is an object with a "
            "list named `articles`, `data` or `payload`; name a JSON Lines file .jsonl"
        )
    vendor, kind = _BY_LIST[key]
    ids = set()
    for number, fields in enumerate(document[key], 1):
        place = f"{path}, {vendor} article {number}"
        if not isinstance(fields, dict):
            raise Unreadable(f"{place}: must be an object")
        try:
            exported = kind.model_validate(fields)
        except ValidationError as error:
            raise refusal(place, error) from None
        ids.add(exported.id)
        yield _entry(place, exported)
    try:
        paging = _Paging.model_validate(document)
    except ValidationError as error:
        raise refusal(str(path), error) from None
    yield ExportPage(f"{vendor} export in {path.parent}", ids, paging.total, paging.more_follow)


def _entry(place: str, exported: _Exported) -> Entry:
    if exported.withheld:
        return Skipped(exported.id.strip(), exported.withheld)
    body = exported.body or ""
    if exported.body_is_html:
        body = to_markdown(place, body)
    fields = exported.model_dump(include={"id", "title", "url"}) | {"body": body}
    return entry(place, fields, may_be_empty=True)


def _parse(path: Path, text: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        joined = error.msg == "Extra data"
        hint = "; give each page its own file, or name a JSON Lines file .jsonl" * joined
        cause = f"not valid JSON at column {error.colno} ({error.msg}){hint}"
        raise Unreadable(f"{path}, line {error.lineno}: {cause}") from None
    except RecursionError:
        raise Unreadable(f"{path}: nested too deeply") from None
