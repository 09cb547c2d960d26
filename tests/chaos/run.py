"""One run: open a shop, send traffic through the faults, let it settle, and check."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import takewhile
from random import Random

from tests.chaos import checks, evidence
from tests.chaos.faults import Faults
from tests.chaos.journeys import plan
from tests.chaos.model import Model
from tests.chaos.providers import PROVIDERS
from tests.chaos.rig import PATIENCE_SECONDS, Rig
from tests.chaos.traffic import Traffic
from tests.support.claude_stand_in import ClaudeStandIn

FAULTS_AT_ONCE = 5


@dataclass(frozen=True)
class Options:
    seed: int = 1
    provider: str = "stripe"
    refunds: int = 1000
    faults: int = 102
    replicas: int = 2
    nodes: int = 3
    gap: float = 3.5
    """Seconds between one fault's start and the next's."""
    minutes: float = 60
    """From the start. No fault or customer begins after that, and the run settles what it has."""
    kinds: tuple[str, ...] = ()
    """In place of a seeded choice of `faults`."""


@dataclass(frozen=True)
class Result:
    evidence: evidence.Evidence
    violations: dict
    faults: Counter
    retries: Counter
    model_calls: int


async def run(options, folder, report):
    closing_time = time.monotonic() + 60 * options.minutes
    model, provider = Model(), PROVIDERS[options.provider]()
    journeys = plan(Random(options.seed), options.refunds, provider.kinds)
    provider.prepare(journeys)
    async with AsyncExitStack() as stack:
        claude = stack.enter_context(ClaudeStandIn(model))
        await stack.enter_async_context(provider.stand_in.running())
        rig = Rig(folder, options.replicas, options.nodes, _settings(claude, provider))
        await stack.enter_async_context(rig.running())
        traffic, faults = Traffic(rig, provider, journeys), Faults(rig, provider, model)
        await stack.enter_async_context(traffic.http)
        await asyncio.to_thread(traffic.open_shop)
        schedule = _schedule(faults, options)
        # Each fault has its share of the customers, so that none strikes an idle system.
        rounds = [(fault, journeys[n :: len(schedule)]) for n, fault in enumerate(schedule)]
        in_time = takewhile(lambda _: time.monotonic() < closing_time, rounds)

        async with asyncio.TaskGroup() as group:
            staff = [group.create_task(job) for job in (traffic.review(), traffic.keep_shop())]
            customers = await _storm(group, faults, traffic, in_time, options.gap, report)
            unsettled = await _settle(rig, customers, report)
            for task in (*staff, *customers):
                task.cancel()

        found = await evidence.gather(rig, provider, traffic)
    others = {"never_settled": unsettled, "drained_badly": faults.unclean_exits}
    return Result(
        found,
        checks.violations(found) | {name: cases for name, cases in others.items() if cases},
        faults.inflicted,
        traffic.retries,
        len(claude.asked),
    )


def _settings(claude, provider):
    ours = provider.settings | {"tokens_per_day": 10**12}
    named = claude.settings | {f"countersign_{name}": str(value) for name, value in ours.items()}
    return {name.upper(): value for name, value in named.items()}


def _schedule(faults, options):
    random = Random(options.seed)
    if not options.kinds:
        return faults.schedule(random, options.faults)
    dealt = iter(faults.schedule(random, 100 * len(options.kinds)))
    return [next(fault for fault in dealt if fault.kind == kind) for kind in options.kinds]


async def _storm(group, faults, traffic, rounds, gap, report):
    room, customers, striking = asyncio.Semaphore(FAULTS_AT_ONCE), [], []
    for number, (fault, share) in enumerate(rounds, 1):
        await room.acquire()
        for place, journey in enumerate(share):
            delay = gap * place / len(share)
            customers.append(group.create_task(traffic.travel(journey, delay)))
        await asyncio.sleep(gap / 2)
        waiting = sum(not customer.done() for customer in customers)
        report(f"{number}. {fault.kind} ({fault.victim}), with {waiting} customers waiting")
        striking.append(group.create_task(faults.inflict(fault)))
        striking[-1].add_done_callback(lambda _: room.release())
        await asyncio.sleep(gap / 2)
    await asyncio.gather(*striking)
    return customers


async def _settle(rig, customers, report):
    """What is still unfinished when patience runs out."""
    deadline, quiet_looks = time.monotonic() + PATIENCE_SECONDS, 0
    # More than one look, because work moves between the places while they are read.
    while quiet_looks < 3:
        busy = await evidence.work_in_hand(rig)
        if waiting := sum(not customer.done() for customer in customers):
            busy.append(f"{waiting} customers")
        if busy and time.monotonic() > deadline:
            return busy
        if busy:
            report(f"waiting for {'; '.join(busy)}")
        quiet_looks = 0 if busy else quiet_looks + 1
        await asyncio.sleep(3 if busy else 1)
    return []
