"""Lays out a plot over days, in percent of its width and height, for `figures/plot.html`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count

MOST_TICKS = 4
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_SHORT_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 15, 30)


@dataclass(frozen=True)
class Bar:
    series: str
    top: float
    height: float


@dataclass(frozen=True)
class Column:
    day: date
    left: float
    width: float
    bars: Sequence[Bar]
    values: Mapping[str, str]
    """In words, by series. One that has no value that day is left out."""


@dataclass(frozen=True)
class Plot:
    series: Mapping[str, str]
    """Their labels, from the bottom up."""
    columns: Sequence[Column]
    ticks: Sequence[tuple[float, str]]

    @property
    def dated(self) -> list[Column]:
        """Those whose day is written on the axis."""
        return [
            self.columns[at] for at in sorted({0, len(self.columns) // 2, len(self.columns) - 1})
        ]


def round_numbers() -> Iterator[float]:
    return (digit * 10**power for power in count() for digit in (1, 2, 5))


def round_durations() -> Iterator[float]:
    yield from _SHORT_STEPS
    yield from (n * _MINUTE for n in (1, 2, 5, 15, 30))
    yield from (n * _HOUR for n in (1, 2, 6, 12))
    yield from (n * _DAY for n in round_numbers())


def plot(
    series: Mapping[str, str],
    days: Mapping[date, Mapping[str, float | None]],
    write: Callable[[float], str],
    steps: Iterable[float],
    *,
    stacked: bool = True,
) -> Plot:
    """Unless it is `stacked`, each series is a height that includes the one before it."""
    levels = {day: _levels(series, values, stacked=stacked) for day, values in days.items()}
    highest = max(each[-1] for each in levels.values())
    step = next(step for step in steps if step * MOST_TICKS >= highest)
    ticks = next(n for n in count(1) if n * step >= highest)
    percent, room = 100 / (ticks * step), 100 / len(days)
    columns = [
        Column(
            day,
            left=round((at + 0.1) * room, 3),
            width=round(0.8 * room, 3),
            bars=[
                Bar(name, round(100 - high * percent, 2), round((high - low) * percent, 2))
                for name, low, high in zip(series, levels[day], levels[day][1:], strict=False)
                if high > low
            ],
            values={name: write(value) for name in series if (value := values[name])},
        )
        for at, (day, values) in enumerate(days.items())
    ]
    labels = [(100 - 100 * n / ticks, write(n * step) if n else "0") for n in range(ticks + 1)]
    return Plot(series, columns, labels)


def _levels(
    series: Iterable[str], values: Mapping[str, float | None], *, stacked: bool
) -> list[float]:
    levels = [0.0]
    for name in series:
        levels.append((values[name] or 0) + (levels[-1] if stacked else 0))
    return levels
