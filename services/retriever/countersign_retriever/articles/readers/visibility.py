"""The many ways in which docs-site generators say that a page is not for the public."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter, ValidationError

from countersign_contracts.base import Frozen, now


class Reason(StrEnum):
    DRAFT = "Drafts"
    HIDDEN = "Hidden pages"
    ARCHIVED = "Archived articles"
    RESTRICTED = "Restricted articles"
    EMPTY = "Articles without text"


class _Switches(Frozen):
    """A value that is neither true nor false is refused, since a guess could publish the page."""

    draft: bool | None = None
    published: bool | None = None
    hidden: bool | None = None
    unlisted: bool | None = None


_YES, _NO = "true|yes|on|1", "false|no|off|0"
_WITHHOLDING = {
    Reason.DRAFT: rf"(is)?draft=({_YES})|publish(ed)?=({_NO})|(status|state)=(draft|unpublished)",
    Reason.HIDDEN: rf"""(hidden|ishidden|hide|unlisted|noindex|headless|searchexclude)=({_YES})
        | (excludefromsearch|eleventyexcludefromcollections|sidebarhidden|seonoindex)=({_YES})
        | (search|searchable|pagefind|permalink|visible)=({_NO}) | buildrender=(never|{_NO})
        | (seo|meta)?robots=(.*\bnoindex\b.*|none) | (status|state|visibility)=(hidden|unlisted)""",
    Reason.ARCHIVED: rf"archived=({_YES})|(status|state)=archived",
    Reason.RESTRICTED: rf"""(private|internal)=({_YES}) | public=({_NO}) | (password|if)=(?!false).+
        | (status|state|visibility|access|audience)=(private|internal|staff|restricted)""",
}
_MOMENT = TypeAdapter(datetime)


def withheld(fields: Mapping[str, Any]) -> Reason | None:
    _Switches.model_validate(fields)
    # Hugo keeps a site's own fields under `params`.
    params = fields.get("params")
    settings = _flat(fields) | (_flat(params) if isinstance(params, dict) else {})
    for reason, pattern in _WITHHOLDING.items():
        if any(re.fullmatch(pattern, f"{k}={v}", re.I | re.X) for k, v in settings.items()):
            return reason
    if (_moment(settings.get("publishdate") or settings.get("date")) or now()) > now():
        return Reason.DRAFT
    expiry = _moment(settings.get("expirydate"))
    return Reason.ARCHIVED if expiry and expiry <= now() else None


def _flat(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`no_index` is `noindex`, and `search: {exclude: true}` is `searchexclude`."""
    pairs = (
        (f"{name}{inner}", each)
        for name, value in fields.items()
        for inner, each in (value.items() if isinstance(value, dict) else [("", value)])
    )
    return {
        re.sub("[^a-z]", "", name.lower()): str(value).strip()
        for name, value in pairs
        if not isinstance(value, dict | list | None)
    }


def _moment(value: str | None) -> datetime | None:
    with suppress(ValidationError):
        moment = _MOMENT.validate_python(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
