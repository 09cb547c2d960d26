import asyncio

from countersign_runtime.failures import NotYet
from tests.support import eventually
from tests.support.probe_service import start_probe


async def test_a_service_stops_even_if_a_job_turns_its_cancellation_into_an_error(harness):
    runs = []

    async def job():
        runs.append("started")
        if len(runs) == 1:
            try:
                await asyncio.Event().wait()
            except asyncio.CancelledError:
                raise NotYet("the connection was interrupted") from None

    running = await start_probe(harness, lambda service, _: service.every(3600, job))
    await eventually(lambda: runs)

    stopping = asyncio.create_task(running.stop())

    assert await eventually(stopping.done, 60)
