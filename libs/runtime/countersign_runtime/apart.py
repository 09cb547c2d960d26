"""Runs a long computation in a process of its own. In a thread it would still slow every turn.

A pool's worker would keep its memory afterwards, and outlive a service that is killed.
"""

import asyncio
import pickle
import sys
from asyncio.subprocess import PIPE
from collections.abc import Callable
from typing import TypeVar, cast

Result = TypeVar("Result")


async def run_apart(job: Callable[[], Result], refusal: type[Exception]) -> Result:
    """`job` must pickle. A `refusal` that it raises is raised here."""
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE
    )
    try:
        output, _ = await child.communicate(pickle.dumps((job, refusal)))
    finally:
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
    try:
        result = job()
    except refusal as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
