"""A person gets a page wherever a program would get a problem document."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from countersign_runtime.http.problems import FAULT, MEDIA_TYPE, Problem

Explain = Callable[[Request, int, str], Awaitable[Response]]


class ErrorPages:
    """Middleware, because a request that is turned away as one too many meets no handler."""

    def __init__(self, app: ASGIApp, explain: Explain) -> None:
        self._app, self._explain = app, explain

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _is_from_a_person(request := Request(scope)):
            return await self._app(scope, receive, send)
        media_type: str | None = None

        async def send_page(status: int, detail: str) -> None:
            page = await self._explain(request, status, detail)
            await page(scope, receive, send)

        async def send_or_replace(message: Message) -> None:
            nonlocal media_type
            if message["type"] == "http.response.start":
                media_type = Headers(raw=message["headers"]).get("content-type", "")
            if media_type != MEDIA_TYPE:
                await send(message)
            elif message.get("body"):
                problem = Problem.model_validate_json(message["body"])
                await send_page(problem.status, problem.detail)

        try:
            return await self._app(scope, receive, send_or_replace)
        except Exception:
            if media_type is None:
                await send_page(500, FAULT)
            raise


def _is_from_a_person(request: Request) -> bool:
    headers = request.headers
    # Some HTTP libraries ask for HTML by default, but no link can carry a token.
    followed_a_link = "text/html" in headers.get("accept", "") and "authorization" not in headers
    in_console = f"{request.url.path}/".startswith("/console/")
    return in_console or (request.method == "GET" and followed_a_link)
