"""Plays conversations: one at a time for their latency, and many at once for their rate."""

import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from countersign_benchmarks.payouts import payout_times
from countersign_benchmarks.servers import processor_seconds
from countersign_benchmarks.shop import (
    CLEAR_QUESTION,
    DOUBTFUL_QUESTION,
    REQUEST,
    STATUS,
    BenchShop,
    Kind,
)
from countersign_benchmarks.timing import milliseconds, percentiles
from countersign_cli.stack.scratch import Scratch

CLIENTS = 16
CONVERSATIONS_ALONE = 20
MIX = (STATUS, CLEAR_QUESTION, STATUS, REQUEST, CLEAR_QUESTION, DOUBTFUL_QUESTION)
CROWDS = {STATUS.name: (4 * CLIENTS, (STATUS,) * 4), "mix": (CLIENTS, MIX)}
"""How many customers come in each round, and what each of them says."""
SETTLING_SECONDS = 0.7
"""What one measurement leaves to do, such as a payout's notices, must not slow the next."""


@dataclass
class _Totals:
    turns: int = 0
    seconds: float = 0
    processor_seconds: float = 0


class Traffic:
    """Measured a round at a time, so that a drift in the machine's speed reaches each row alike."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._shop = scratch, BenchShop(scratch.stack)
        self._times = defaultdict[str, list[float]](list)
        self._totals = defaultdict[str, _Totals](_Totals)
        self._together(_Totals(), CLIENTS, MIX)  # to warm up

    def take_round(self) -> None:
        for name, crowd in CROWDS.items():
            self._together(self._totals[name], *crowd)
        self._alone()

    def figures(self) -> dict[str, dict[str, float]]:
        figures = {name: percentiles(times) for name, times in self._times.items()}
        for name, total in self._totals.items():
            figures[name] = figures.get(name, {}) | {
                "turns_per_s": round(total.turns / total.seconds, 1),
                "cpu_ms_per_turn": round(1000 * total.processor_seconds / total.turns, 2),
            }
        return figures

    def _alone(self) -> None:
        customers = self._shop.new_customers(CONVERSATIONS_ALONE)
        for customer in customers:
            for kind in MIX:
                self._times[kind.name].append(milliseconds(customer.ask, kind))
        time.sleep(SETTLING_SECONDS)
        waiting = [customer.approval_id for customer in customers if customer.approval_id]
        self._times["decision_to_payout"] += payout_times(self._scratch, self._shop, waiting)
        time.sleep(SETTLING_SECONDS)

    def _together(self, total: _Totals, how_many: int, script: Sequence[Kind]) -> None:
        customers = self._shop.new_customers(how_many)
        used, started = processor_seconds(self._scratch), time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(lambda customer: [*map(customer.ask, script)], customers))
        total.turns += how_many * len(script)
        total.seconds += time.perf_counter() - started
        time.sleep(SETTLING_SECONDS)
        total.processor_seconds += processor_seconds(self._scratch) - used
