"""The FastAPI application that every port starts from."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from countersign_runtime.failures import describe
from countersign_runtime.problems import MEDIA_TYPE, Problem, answer_errors_with_problems

Probe = Callable[[], Awaitable[None]]
"""Raises if something that the service depends on is not usable."""

_UNTRACED = {"/healthz", "/readyz", "/metrics"}
_PROBLEM: dict[str, Any] = {
    "description": "A problem document (RFC 9457)",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


def create_app(title: str, readiness: Mapping[str, Probe]) -> FastAPI:
    app = FastAPI(
        title=title,
        version="1",
        # Their pages load scripts from another origin, which the content policy forbids.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
        telemetry={
            "metrics": False,
            "logs": False,
            "operation_spans": False,
            "exclude": lambda scope: scope.get("path") in _UNTRACED,
        },
    )
    answer_errors_with_problems(app)

    @app.get("/healthz", tags=["operations"])
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", tags=["operations"])
    async def ready() -> JSONResponse:
        """The state of each dependency; 503 unless all are `ok`."""
        states = {name: await _state(probe) for name, probe in readiness.items()}
        return JSONResponse(states, 200 if set(states.values()) == {"ok"} else 503)

    @app.get("/metrics", tags=["operations"], response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return app


async def _state(probe: Probe) -> str:
    try:
        await asyncio.wait_for(probe(), 3)
    except Exception as error:
        return describe(error).partition(":")[0]  # the rest can name hosts and users
    return "ok"
