"""Every HTTP error is an RFC 9457 problem document that names its cause."""

from collections.abc import Mapping
from http import HTTPStatus

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from countersign_runtime.failures import NotYet, describe

log = structlog.get_logger(__name__)

MEDIA_TYPE = "application/problem+json"
FAULT = "Something went wrong on our side. It has been logged."


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    printable = detail.encode(errors="replace").decode()
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=printable)
    return JSONResponse(document.model_dump(), status, headers, media_type=MEDIA_TYPE)


def unauthorized(detail: str) -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def answer_errors_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes):
            return problem(422, "Send the body as JSON, with `Content-Type: application/json`.")
        mistakes = (
            "the body is not valid JSON"
            if mistake["type"] == "json_invalid"
            else f"{'.'.join(map(str, mistake['loc'][1:])) or mistake['loc'][0]}: "
            + mistake["msg"].removeprefix("Value error, ")
            for mistake in error.errors()[:5]
        )
        return problem(422, "; ".join(mistakes))

    @app.exception_handler(ClientDisconnect)
    async def cut_short(_request: Request, _error: ClientDisconnect) -> JSONResponse:
        return problem(400, "The request body was cut short.")

    @app.exception_handler(NotYet)
    async def unavailable(_: Request, error: NotYet) -> JSONResponse:
        log.warning("unavailable", reason=describe(error))
        return problem(503, "Briefly unavailable. Please try again.", {"Retry-After": "2"})

    @app.exception_handler(Exception)
    async def failed(_request: Request, _error: Exception) -> JSONResponse:
        return problem(500, FAULT)
