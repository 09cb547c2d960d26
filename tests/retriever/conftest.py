from functools import partial

import pytest

from countersign_contracts.topology import RETRIEVER
from tests.retriever import helpers


@pytest.fixture
async def on_weaviate(weaviate, harness):
    """Starts a replica that searches in Weaviate. Its collections are dropped afterwards."""
    replicas = []

    async def start(*articles, **settings):
        replicas.append(await helpers.start(harness, *articles, **weaviate.settings | settings))
        return replicas[-1]

    yield start
    for replica in replicas:
        await replica.stop()
    async with weaviate.client() as client:
        for copy in await harness.sql(RETRIEVER, "SELECT name FROM index_copies"):
            await client.collections.delete(copy["name"])


@pytest.fixture(params=["in_process", "weaviate"])
def start(request, harness):
    """Starts a replica, so that the test runs once on each index."""
    if request.param == "weaviate":
        return request.getfixturevalue("on_weaviate")
    return partial(helpers.start, harness)
