import pytest

from tests.support.shop import reviewer, start_approvals


@pytest.fixture
async def approvals(harness):
    """The service, with its public client signed in as the lead `rae`."""
    running = await start_approvals(harness)
    running.public.headers.update(await reviewer(running))
    return running
