import asyncio
import os
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from countersign_runtime.apart import run_apart
from tests.support import eventually


async def test_a_job_runs_elsewhere_and_only_its_refusal_comes_back_as_itself():
    assert await run_apart(os.getppid, ValueError) == os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        await run_apart(partial(int, "x"), ValueError)
    with pytest.raises(RuntimeError, match="status 3"):
        await run_apart(partial(os._exit, 3), ValueError)


async def test_a_job_that_nobody_waits_for_is_ended():
    before = set(psutil.Process().children())
    job = asyncio.create_task(run_apart(partial(time.sleep, 60), ValueError))

    async def started():
        return set(psutil.Process().children()) - before

    async def ended():
        return not await started()

    await eventually(started)
    job.cancel()

    await eventually(ended)


async def test_a_job_ends_with_a_service_that_is_killed():
    program = (
        "import asyncio, functools; from countersign_runtime.apart import run_apart;"
        "job = 'import os, sys, time; print(os.getpid(), file=sys.stderr); time.sleep(120)';"
        "asyncio.run(run_apart(functools.partial(exec, job), ValueError))"
    )
    service = await asyncio.create_subprocess_exec(
        sys.executable, "-c", program, stderr=asyncio.subprocess.PIPE
    )
    job = psutil.Process(int(await service.stderr.readline()))

    service.kill()

    try:
        # The job shares that pipe, which therefore closes only once both have ended.
        await asyncio.wait_for(service.communicate(), 20)
    finally:
        with suppress(psutil.NoSuchProcess):
            job.kill()
    assert service.stderr.at_eof()
