"""The client, and its figures."""

import json
import statistics
import time
import urllib.request
from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(url: str, token: str, body: object) -> Any:
    """A new connection each time, as most clients of a chat API make."""
    headers = {
        "Content-Type": "application/json",
        "Authorization": f"Bearer {token}",
        "Idempotency-Key": str(uuid4()),
    }
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with _direct.open(request, timeout=60) as response:
        return json.load(response)


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def percentiles(times: Sequence[float]) -> dict[str, float]:
    p95 = statistics.quantiles(times, n=20)[-1]
    return {"p50_ms": round(statistics.median(times), 2), "p95_ms": round(p95, 2)}
