"""Times and traces each request, by its route's template: never its address, query or sender."""

import time
from contextlib import AbstractContextManager
from http import HTTPMethod

import structlog
from opentelemetry.trace import Span, SpanKind
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from countersign_contracts.topology import ServiceName
from countersign_runtime.telemetry import metrics
from countersign_runtime.telemetry.tracing import continued, mark_failed, unrecorded

log = structlog.get_logger(__name__)

# Polling, probes, static files and event streams would bury the turns.
_READS = {"GET", "HEAD", "OPTIONS"}
_METHODS = {method.value for method in HTTPMethod}


class Observed:
    def __init__(self, app: ASGIApp, service: ServiceName, *, public: bool) -> None:
        self._app, self._service, self._public = app, service, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        method = scope["method"] if scope["method"] in _METHODS else "_OTHER"

        with self._span(scope, method) as span:

            async def send_and_note(message: Message) -> None:
                # At the first byte, so that an event stream does not count as a slow answer.
                if message["type"] == "http.response.start":
                    route, status = _route(scope), message["status"]
                    latency = metrics.REQUESTS.labels(self._service, method, route, status)
                    latency.observe(time.perf_counter() - started)
                    if span.is_recording():
                        _describe(span, method, route, status)
                await send(message)

            try:
                await self._app(scope, receive, send_and_note)
            except Exception as error:
                # The 500 has been sent. Uvicorn would log this too, but without the trace id.
                mark_failed(span, type(error).__name__)
                log.error("request failed", route=_route(scope), exc_info=error)
        return None

    def _span(self, scope: Scope, method: str) -> AbstractContextManager[Span]:
        # A stranger must not choose a trace's id, join another's trace or force sampling.
        parent = None if self._public else Headers(scope=scope).get("traceparent")
        if parent is None and method in _READS:
            return unrecorded()
        return continued({"traceparent": parent} if parent else {}, method, SpanKind.SERVER)


def _route(scope: Scope) -> str:
    if template := getattr(scope.get("route"), "path", None):
        return str(template)
    return "/static" if scope["path"].startswith("/static/") else "unmatched"


def _describe(span: Span, method: str, route: str, status: int) -> None:
    span.update_name(f"{method} {route}")
    span.set_attributes(
        {"http.request.method": method, "http.route": route, "http.response.status_code": status}
    )
    if status >= 500:
        mark_failed(span, str(status))
