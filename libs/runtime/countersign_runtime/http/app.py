"""The FastAPI application that every port starts from."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from countersign_runtime.http.health import Health
from countersign_runtime.http.problems import MEDIA_TYPE, Problem, answer_errors_with_problems

_PROBLEM: dict[str, Any] = {
    "description": "A problem document (RFC 9457)",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


def create_app(title: str, health: Health, *, documented: bool) -> FastAPI:
    app = FastAPI(
        title=title,
        version="1",
        openapi_url="/openapi.json" if documented else None,
        # Their pages load scripts from another origin, which the content policy forbids.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
        # Its spans hold paths and query strings, and trust any `traceparent`. See `Observed`.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    answer_errors_with_problems(app)

    @app.get("/healthz", tags=["operations"])
    async def alive() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", tags=["operations"])
    async def ready() -> JSONResponse:
        """The state of each dependency; 503 unless all are `ok`."""
        states = await health.states()
        return JSONResponse(states, 200 if set(states.values()) == {"ok"} else 503)

    @app.get("/metrics", tags=["operations"], response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        await health.refresh_gauges()
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return app
