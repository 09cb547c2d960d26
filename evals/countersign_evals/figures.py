"""Measurements with their 95% intervals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.stats import binomtest

_RESAMPLES = 2000

Unit = Literal["share", "score", "ms", "usd"]
_FORMATS: dict[Unit, str] = {
    "share": "{:.1%}",
    "score": "{:.3f}",
    "ms": "{:,.0f} ms",
    "usd": "${:.4f}",
}


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    n: int
    unit: Unit
    count: int | None = None

    def __str__(self) -> str:
        value, low, high = map(_FORMATS[self.unit].format, (self.value, self.low, self.high))
        counted = "" if self.count is None else f"{self.count}/{self.n}, "
        return f"{value} ({counted}{low} to {high})"


def share(trials: Iterable[object]) -> Figure | None:
    """With Wilson's interval. None if there was nothing to measure."""
    if not (results := list(map(bool, trials))):
        return None
    count, n = sum(results), len(results)
    low, high = binomtest(count, n).proportion_ci(method="wilson")
    return Figure(count / n, float(low), float(high), n, "share", count)


def resampled(
    values: Iterable[float], unit: Unit, statistic: Callable[..., Any] = np.mean
) -> Figure | None:
    """With a percentile bootstrap, seeded so that the same results give the same report."""
    if not len(sample := np.array(list(values))):
        return None
    draws = np.random.default_rng(0).choice(sample, (_RESAMPLES, len(sample)))
    low, high = np.percentile(statistic(draws, axis=1), [2.5, 97.5])
    return Figure(float(statistic(sample)), float(low), float(high), len(sample), unit)
