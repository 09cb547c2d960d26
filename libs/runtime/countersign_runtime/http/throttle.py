"""Limits that each replica counts for itself, in memory."""

import math
import time

from fastapi import HTTPException, Request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from countersign_contracts.language import _
from countersign_runtime.http.problems import unauthorized

FAILURES_PER_MINUTE = 30


class Throttle:
    def __init__(self, per_minute: int) -> None:
        self._limit = RateLimitItemPerMinute(per_minute)
        self._counts = FixedWindowRateLimiter(MemoryStorage())

    def hit(self, who: str = "") -> float | None:
        """Counts one more. If that is too many, returns the seconds to wait."""
        if self._counts.hit(self._limit, who):
            return None
        return max(1, self._counts.get_window_stats(self._limit, who).reset_time - time.time())


class FailedTokens:
    """Slows down an address that sends bad ones. Good ones pass, since people share addresses."""

    def __init__(self) -> None:
        self._failures = Throttle(FAILURES_PER_MINUTE)

    def refuse(self, request: Request, detail: str) -> Exception:
        wait = self._failures.hit(address_of(request))
        return too_many(_("Too many failed attempts"), wait) if wait else unauthorized(detail)


def address_of(request: Request) -> str:
    return request.client.host if request.client else "unknown"


def too_many(what: str, seconds: float) -> HTTPException:
    wait = max(1, math.ceil(seconds))
    detail = _("{refusal}. Try again in {seconds} s.").format(refusal=what, seconds=wait)
    return HTTPException(429, detail, {"Retry-After": str(wait)})
