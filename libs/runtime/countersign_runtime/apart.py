"""Runs a long computation in a process of its own. In a thread it would still slow every turn.

A pool's worker would keep its memory afterwards, and outlive a service that is killed.
"""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE
from collections.abc import Callable
from threading import Thread
from typing import TypeVar, cast

Result = TypeVar("Result")


async def run_apart(job: Callable[[], Result], refusal: type[Exception]) -> Result:
    """`job` must pickle. A `refusal` that it raises is raised here."""
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE
    )
    assert child.stdin and child.stdout
    try:
        child.stdin.write(pickle.dumps((job, refusal)))
        output = await child.stdout.read()
        await child.wait()
    finally:
        child.stdin.close()
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode:
        raise RuntimeError(f"the process for a long job ended with status {child.returncode}")
    if isinstance(result := pickle.loads(output), refusal):
        raise result
    return cast(Result, result)


def _serve() -> None:
    job, refusal = pickle.load(sys.stdin.buffer)
    Thread(target=_end_with_the_service, daemon=True).start()
    try:
        result = job()
    except refusal as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


def _end_with_the_service() -> None:
    """It holds the input open, which therefore closes even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _serve()
