"""The client, and the two ways that it measures: one at a time, and sixteen at once."""

import json
import statistics
import time
import urllib.request
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from typing import Any

CLIENTS = 16
WARM_UP = 60

Action = Callable[[int], object]
"""Does the thing for the nth time, and raises unless it went as it should."""

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(url: str, token: str, body: object = None) -> Any:
    """A new connection each time, as most clients of a chat API make."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    data = None if body is None else json.dumps(body).encode()
    with _direct.open(urllib.request.Request(url, data, headers), timeout=60) as response:
        return json.load(response)


def milliseconds(action: Action, n: int) -> float:
    started = time.perf_counter()
    action(n)
    return 1000 * (time.perf_counter() - started)


def percentiles(times: Sequence[float]) -> dict[str, float]:
    p95 = statistics.quantiles(times, n=20)[-1]
    return {"p50_ms": round(statistics.median(times), 2), "p95_ms": round(p95, 2)}


class Measurement:
    """Taken a round at a time, in turn with the others, since a machine's speed drifts."""

    def __init__(self, action: Action, alone: int, together: int) -> None:
        self._action, self._alone, self._together = action, alone, together
        self._numbers = count()
        self._times: list[float] = []
        self._rates: list[float] = []

    def warm_up(self) -> None:
        self._at_once(WARM_UP)

    def take_round(self) -> None:
        alone = islice(self._numbers, self._alone)
        self._times += [milliseconds(self._action, n) for n in alone]
        self._rates.append(self._at_once(self._together))

    @property
    def figures(self) -> dict[str, float]:
        rate = statistics.harmonic_mean(self._rates)
        return percentiles(self._times) | {"turns_per_s": round(rate, 1)}

    def _at_once(self, runs: int) -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(self._action, islice(self._numbers, runs)))
        return runs / (time.perf_counter() - started)
