"""The first sync of a large shop: how long it takes, and the memory that refunds needs for it."""

import asyncio
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.local_stack import PROGRAM, LocalStack
from tests.support.woocommerce_stand_in import WooCommerceStandIn, order

ORDERS = 100_000
ONE_REFUND_IN = 50


def run():
    yield "first sync", asyncio.run(_measured())


async def _measured():
    async with WooCommerceStandIn().running() as woo:
        settings = {f"COUNTERSIGN_{name.upper()}": value for name, value in woo.settings.items()}
        with tempfile.TemporaryDirectory() as folder:
            stack = LocalStack(Path(folder), **settings)
            try:
                await asyncio.to_thread(stack.start, "--empty")
                _fill(woo)
                return await asyncio.to_thread(_sync, stack)
            finally:
                await asyncio.to_thread(stack.stop)


def _fill(woo):
    woo.add(*(order(id, email=f"c{id // 3}@example.com") for id in range(1, ORDERS + 1)))
    for id in range(1, ORDERS, ONE_REFUND_IN):
        woo.refund(id, "40.00", [{"id": id * 10, "quantity": 1}])


def _sync(stack):
    refunds = next(p for p in stack.descendants() if "countersign_refunds" in p.cmdline())
    before, cpu_before, started = refunds.memory_info().rss, _cpu(refunds), time.monotonic()
    most = before
    with psutil.Popen([PROGRAM, "shop", "sync", "--all"], env=stack.environment) as command:
        while command.poll() is None:
            most = max(most, refunds.memory_info().rss)
            time.sleep(0.5)
    assert command.returncode == 0
    return {
        "orders": ORDERS,
        "seconds": round(time.monotonic() - started),
        "processor_seconds": round(_cpu(refunds) - cpu_before),
        "mb_before": before // 2**20,
        "mb_at_most": most // 2**20,
    }


def _cpu(process):
    return sum(process.cpu_times()[:2])
