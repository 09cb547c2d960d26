"""Slows down an address that keeps sending bad tokens."""

import math
import time

from fastapi import HTTPException, Request

from countersign_runtime.http.problems import unauthorized

FAILURES_PER_MINUTE = 30
REMEMBERED_ADDRESSES = 100_000


class FailedTokens:
    """Counted by each replica. Good tokens still pass, since many people can share an address."""

    def __init__(self) -> None:
        self._failures: dict[str, int] = {}
        self._forget_at = 0.0

    def refuse(self, request: Request, detail: str) -> Exception:
        moment = time.monotonic()
        if moment >= self._forget_at or len(self._failures) > REMEMBERED_ADDRESSES:
            self._failures, self._forget_at = {}, moment + 60
        address = address_of(request)
        self._failures[address] = self._failures.get(address, 0) + 1
        if self._failures[address] <= FAILURES_PER_MINUTE:
            return unauthorized(detail)
        return too_many("Too many failed attempts", self._forget_at - moment)


def address_of(request: Request) -> str:
    return request.client.host if request.client else "unknown"


def too_many(what: str, seconds: float) -> HTTPException:
    wait = max(1, math.ceil(seconds))
    return HTTPException(429, f"{what}. Try again in {wait} s.", {"Retry-After": str(wait)})
