"""The default sampler: a quiet shop sees every turn, and a busy one pays for only a few."""

import time
from collections.abc import Callable
from typing import Any

from opentelemetry.context import Context
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, ALWAYS_ON, Sampler, SamplingResult

BURST_SECONDS = 60


class UpToRate(Sampler):
    """A token bucket. It has no lock: a race between threads costs one trace more or fewer."""

    def __init__(self, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second, self._clock = per_second, clock
        self._burst = max(per_second * BURST_SECONDS, 1) if per_second else 0
        self._tokens, self._counted_at = self._burst, clock()

    def should_sample(
        self, parent_context: Context | None, *args: Any, **kwargs: Any
    ) -> SamplingResult:
        now = self._clock()
        self._tokens = min(self._tokens + (now - self._counted_at) * self._per_second, self._burst)
        self._counted_at = now
        if self._tokens < 1:
            return ALWAYS_OFF.should_sample(parent_context, *args, **kwargs)
        self._tokens -= 1
        return ALWAYS_ON.should_sample(parent_context, *args, **kwargs)

    def get_description(self) -> str:
        return f"UpToRate{{{self._per_second}}}"
