"""Refuses an oversized request, chunked or not, before any handler sees it."""

import asyncio
from collections.abc import Container, Mapping
from fnmatch import fnmatchcase

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from countersign_runtime.http.problems import problem

# A client that is cut off while it still writes sees a reset, and never reads the 413.
DISCARDED_BYTES = 4 * 1024 * 1024
# A body that never ends must not keep its place among the requests in hand.
BODY_SECONDS = 15
# Each of these that arrives earns a second more, for a photo on a slow mobile connection.
BYTES_PER_SECOND = 64 * 1024
# Anyone can send one, so the memory that large bodies take is bounded.
LARGE_AT_ONCE = 16


class BodyLimit:
    """Starlette's own limit answers in plain text, and only once the handler has started."""

    def __init__(
        self, app: ASGIApp, limit: int, larger: Mapping[str, int], streamed: Container[str] = ()
    ) -> None:
        self._app, self._limit, self._larger, self._streamed = app, limit, larger, streamed
        self._room_for_large = asyncio.Semaphore(LARGE_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in self._streamed:
            return await self._app(scope, receive, send)
        paths = (pattern for pattern in self._larger if fnmatchcase(scope["path"], pattern))
        limit = self._larger.get(next(paths, ""))
        declared = Headers(scope=scope).get("content-length")
        if limit is None or (declared and int(declared) <= self._limit):
            return await self._within(self._limit, scope, receive, send)
        async with self._room_for_large:
            return await self._within(limit, scope, receive, send)

    async def _within(self, limit: int, scope: Scope, receive: Receive, send: Send) -> None:
        chunks, size, more = [], 0, True
        deadline = asyncio.get_running_loop().time() + BODY_SECONDS
        while more and size <= limit + DISCARDED_BYTES:
            try:
                async with asyncio.timeout_at(deadline + size / BYTES_PER_SECOND):
                    message = await receive()
            except TimeoutError:
                slow = problem(408, "The request body took too long.", {"Connection": "close"})
                return await slow(scope, receive, send)
            if message["type"] == "http.disconnect":
                return None
            size += len(message.get("body", b""))
            more = message.get("more_body", False)
            if size <= limit:
                chunks.append(message.get("body", b""))
        if size > limit:
            most = f"{limit // 1024} KB" if limit < 2**20 else f"{limit // 2**20} MB"
            detail = f"The request body is over the limit of {most}."
            return await problem(413, detail, {"Connection": "close"})(scope, receive, send)

        unread: list[Message] = [{"type": "http.request", "body": b"".join(chunks)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)
