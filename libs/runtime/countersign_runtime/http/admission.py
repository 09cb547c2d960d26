"""Turns requests away at once when too many are in hand, which keeps memory and waits bounded."""

from collections import Counter

from starlette.types import ASGIApp, Receive, Scope, Send

from countersign_runtime.http.problems import problem

_PROBES = {"/healthz", "/readyz"}


class Admission:
    def __init__(self, app: ASGIApp, requests: int, streams: int) -> None:
        self._app = app
        # Apart, since an event stream stays for hours and must not crowd out messages.
        self._most, self._in_hand = {"requests": requests, "streams": streams}, Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _PROBES:
            return await self._app(scope, receive, send)
        kind = "streams" if scope["path"].endswith("/events") else "requests"
        if self._in_hand[kind] >= self._most[kind]:
            busy = problem(503, "Too busy just now. Please try again.", {"Retry-After": "2"})
            return await busy(scope, receive, send)
        self._in_hand[kind] += 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._in_hand[kind] -= 1
