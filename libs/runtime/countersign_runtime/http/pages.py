"""What the two services with pages share: templates, static files and security headers."""

from collections.abc import Sequence

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.types import ASGIApp, Message, Receive, Scope, Send


def content_policy(*, framed_by: Sequence[str] = (), connects_to: Sequence[str] = ()) -> str:
    """No inline script or style, and nothing from another origin."""
    ancestors = " ".join(framed_by) or "'none'"
    connections = " ".join(["'self'", *connects_to])
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        f"connect-src {connections}; form-action 'self'; base-uri 'none'; "
        f"frame-ancestors {ancestors}"
    )


def add_pages(app: FastAPI, package: str) -> Environment:
    """Serves the package's `static` folder beside the shared one, and loads its `templates`."""
    app.add_middleware(SecurityHeaders)
    app.mount(
        "/static", StaticFiles(packages=[(package, "static"), ("countersign_runtime", "static")])
    )
    return templates_of(package)


def templates_of(package: str) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


class SecurityHeaders:
    """Adds each header that a response has not set for itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._defaults = {
            b"content-security-policy": content_policy().encode(),
            b"x-content-type-options": b"nosniff",
            b"referrer-policy": b"no-referrer",
            b"cross-origin-opener-policy": b"same-origin",
            b"permissions-policy": b"camera=(), microphone=(), geolocation=()",
            b"strict-transport-security": b"max-age=31536000",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = message.get("headers", [])
                headers = self._defaults | dict(own)
                static = b"etag" in headers
                headers.setdefault(b"cache-control", b"no-cache" if static else b"no-store")
                if headers[b"content-security-policy"].endswith(b"frame-ancestors 'none'"):
                    headers[b"x-frame-options"] = b"DENY"
                named = {name for name, _ in own}
                message["headers"] = [*own, *(h for h in headers.items() if h[0] not in named)]
            await send(message)

        await self._app(scope, receive, send_with_headers)
