import asyncio
import inspect
import time


async def eventually(probe, seconds=10):
    """The first truthy value of `probe`, which may be a plain or an async function."""
    deadline = time.monotonic() + seconds
    while True:
        found = probe()
        if inspect.isawaitable(found):
            found = await found
        if found:
            return found
        if time.monotonic() > deadline:
            raise AssertionError(f"{probe.__qualname__} was still {found!r} after {seconds} s")
        await asyncio.sleep(0.02)
