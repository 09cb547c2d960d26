"""The language that a browser asks for, and the texts that the chat's scripts need in each."""

import re
from functools import cache

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from countersign_contracts.language import (
    ENGLISH,
    LANGUAGES,
    on_a_page,
    read_catalog,
    speaking,
)

_WISH = re.compile(r"(?:^|,)\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?))?")


def best_of(wishes: str) -> str | None:
    """Of our languages, given a language tag or an Accept-Language header."""
    weighed = [(code, float(weight or 1)) for code, weight in _WISH.findall(wishes.lower())]
    ours = [(code, weight) for code, weight in weighed if weight and code in LANGUAGES]
    return max(ours, key=lambda wish: wish[1])[0] if ours else None


class SpeakAsAsked:
    """Handles each request in the language of its Accept-Language header."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        wishes = Headers(raw=scope.get("headers", [])).get("accept-language", "")
        with speaking(best_of(wishes) or ENGLISH):
            await self._app(scope, receive, send)


@cache
def page_texts() -> dict[str, dict[str, str]]:
    """By language. A page has them all, so that it can follow its conversation at once."""
    return {
        language: {
            str(text.id): str(text.string)
            for text in read_catalog(language)
            if on_a_page(text) and text.string and not text.fuzzy
        }
        for language in LANGUAGES
        if language != ENGLISH
    }
