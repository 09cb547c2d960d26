"""The client, and the two ways that it measures: one at a time, and sixteen at once."""

import json
import statistics
import time
import urllib.request
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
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


def runs_needed(alone: int, together: int) -> int:
    return WARM_UP + alone + together


def measure(action: Action, alone: int, together: int) -> dict[str, float]:
    times = [milliseconds(action, n) for n in range(WARM_UP + alone)][WARM_UP:]
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(action, range(WARM_UP + alone, runs_needed(alone, together))))
    rate = together / (time.perf_counter() - started)
    return percentiles(times) | {"turns_per_s": round(rate, 1)}
