"""What a service says of itself: whether it can work, and how far behind it is."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from countersign_contracts.topology import ServiceName
from countersign_runtime.failures import describe
from countersign_runtime.telemetry import metrics

Probe = Callable[[], Awaitable[None]]
"""Raises if something that the service depends on is not usable."""

PROBE_SECONDS = 3
# Anyone may ask for the metrics, so asking often must not load the servers.
FRESH_SECONDS = 1


class Health:
    def __init__(self, service: ServiceName) -> None:
        self._service = service
        self.readiness: dict[str, Probe] = {}
        self.gauges: list[Probe] = []
        self._refreshing = asyncio.Lock()
        self._fresh_until = 0.0

    async def states(self) -> dict[str, str]:
        """For each dependency, `ok` or what is wrong."""
        states = await asyncio.gather(*map(_state, self.readiness.values()))
        return dict(zip(self.readiness, states, strict=True))

    async def refresh_gauges(self) -> None:
        """A gauge that cannot be read keeps its last value, and its dependency shows as down."""
        async with self._refreshing:
            if time.monotonic() < self._fresh_until:
                return
            states, _ = await asyncio.gather(
                self.states(), asyncio.gather(*map(_state, self.gauges))
            )
            for dependency, state in states.items():
                metrics.DEPENDENCY_UP.labels(self._service, dependency).set(state == "ok")
            self._fresh_until = time.monotonic() + FRESH_SECONDS


async def _state(probe: Probe) -> str:
    try:
        await asyncio.wait_for(probe(), PROBE_SECONDS)
    except TimeoutError:
        return "no answer in time"
    except Exception as error:
        return describe(error).partition(":")[0]  # the rest can name hosts and users
    return "ok"
