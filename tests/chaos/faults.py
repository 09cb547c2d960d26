"""The faults. Each one strikes, lasts a while, and returns when its victim is back."""

import asyncio
import signal
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil

from countersign_runtime.bus.broker_setup import ACK_WAIT_SECONDS
from tests.chaos.rig import PATIENCE_SECONDS

LONG_SECONDS = ACK_WAIT_SECONDS + 2
OUTAGE_SECONDS = 6
PROVIDER_TIMEOUT_SECONDS = 4


@dataclass(frozen=True)
class Fault:
    kind: str
    victim: str
    """Faults overlap, but never on one victim. The broker counts as one, to keep its quorum."""
    strike: Callable[[], Awaitable[None]]


class Faults:
    def __init__(self, rig, provider, model):
        self._rig, self._model = rig, model
        self._payer, self._spoilers = provider.stand_in, provider.spoilers
        self._busy = defaultdict(asyncio.Lock)
        self.inflicted, self.unclean_exits = Counter(), []

    def schedule(self, random, count):
        """Dealt from shuffled decks, so that a long run has every kind and a short one a spread."""
        dealt = []
        while len(dealt) < count:
            deck = self._deck(random)
            random.shuffle(deck)
            dealt += deck
        return dealt[:count]

    async def inflict(self, fault):
        async with self._busy[fault.victim]:
            await fault.strike()
        self.inflicted[fault.kind] += 1

    def _deck(self, random):
        rig, deck = self._rig, []
        for replicas in rig.services.values():
            for kind, strike in (
                ("kill a service", self._kill),
                ("kill a service", self._kill),
                ("freeze a service", self._freeze),
                ("drain a service", self._drain),
            ):
                child = random.choice(replicas)
                deck.append(Fault(kind, child.name, partial(strike, child)))
        node = partial(random.choice, rig.nodes)
        if len(rig.nodes) > 1:
            deck.append(Fault("lose a NATS node", "nats", partial(self._lose, node())))
        return [
            *deck,
            Fault("kill NATS", "nats", partial(self._kill, node())),
            Fault("freeze NATS", "nats", partial(self._freeze, node())),
            Fault("redeliver everything", "nats", self._redeliver),
            Fault("wipe the broker", "nats", self._wipe),
            Fault("kill Postgres", "postgres", partial(self._kill, rig.postgres)),
            Fault("freeze Postgres", "postgres", partial(self._freeze, rig.postgres)),
            Fault("model slow", "model", partial(_for_a_while, self._model, "delay", 3)),
            Fault("model down", "model", partial(_for_a_while, self._model, "status", 529)),
            Fault("model silent", "model", partial(_for_a_while, self._model, "delay", 600)),
            Fault(
                "provider slow", "provider", partial(_for_a_while, self._payer, "slow_seconds", 3)
            ),
            Fault("provider down", "provider", partial(_for_a_while, self._payer, "down", True)),
            *(
                Fault(f"provider {fault}", "provider", partial(self._spoil_a_payment, fault))
                for fault in self._spoilers
            ),
        ]

    async def _kill(self, child):
        _kill_now(child)
        await self._rig.start(child)

    async def _freeze(self, child):
        parent = psutil.Process(child.pid)
        parent.suspend()
        family = [parent, *parent.children(recursive=True)]
        try:
            _signal(family, signal.SIGSTOP)
            await asyncio.sleep(LONG_SECONDS)
        finally:
            _signal(family, signal.SIGCONT)

    async def _drain(self, child):
        child.ask_to_stop()
        await _until(lambda: not child.pid, PATIENCE_SECONDS / 3)
        _kill_now(child)
        if child.ending != "exited with status 0":
            self.unclean_exits.append(f"{child.name} {child.ending}")
        await self._rig.start(child)

    async def _lose(self, node):
        """The other two carry on alone, until a replacement joins with an empty disk."""
        _kill_now(node)
        self._rig.erase_store(node)
        await asyncio.sleep(LONG_SECONDS)
        await self._rig.start(node)

    async def _redeliver(self):
        """A new consumer starts from its stream's first message."""
        await self._rig.delete_consumers()
        await self._rig.provision_broker()

    async def _wipe(self):
        for node in self._rig.nodes:
            _kill_now(node)
            self._rig.erase_store(node)
        await self._rig.start(*self._rig.nodes)
        await self._rig.provision_broker()

    async def _spoil_a_payment(self, fault):
        self._payer.next_fault = fault
        await _until(lambda: self._payer.next_fault is None, 3 * OUTAGE_SECONDS)


async def _for_a_while(stand_in, switch, value):
    usual = getattr(stand_in, switch)
    setattr(stand_in, switch, value)
    await asyncio.sleep(OUTAGE_SECONDS)
    setattr(stand_in, switch, usual)


async def _until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.1)


def _kill_now(child):
    child.note_descendants()
    child.wait_or_kill(deadline=0)


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
