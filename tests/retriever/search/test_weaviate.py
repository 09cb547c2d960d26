import asyncio
import subprocess
import sys

import pytest
from pydantic import ValidationError

from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_contracts.topology import RETRIEVER
from countersign_retriever.search.weaviate.index import WeaviateIndex
from countersign_retriever.settings import WeaviateSettings
from tests.retriever.helpers import DELIVERY, LOGIN, ask, search, send, start
from tests.support.waiting import eventually

WRAPPING = {"id": "wrapping", "title": "Gift wrapping", "body": "We wrap presents for €3 each."}


def nowhere():
    return {
        "weaviate_url": f"http://{LOOPBACK}:{free_port()}",
        "weaviate_grpc": f"{LOOPBACK}:{free_port()}",
    }


async def copies(harness, state):
    rows = await harness.sql(RETRIEVER, "SELECT name FROM index_copies WHERE state = %s", [state])
    return [row["name"] for row in rows]


async def age_copies(harness):
    await harness.sql(RETRIEVER, "UPDATE index_copies SET touched_at = now() - interval '1 hour'")


async def test_without_its_server_the_service_starts_says_so_and_hands_off(harness):
    retriever = await start(harness, **nowhere())

    imported = await retriever.internal.post("/articles/import", json={"articles": [DELIVERY]})
    ready = await retriever.internal.get("/readyz")
    reply = await ask(harness, "Do you deliver to Norway?")

    assert (imported.status_code, ready.status_code) == (503, 503)
    assert "The articles are saved" in imported.json()["detail"]
    assert ready.json()["weaviate"] == "Weaviate is unavailable"
    assert reply.handoff.reason == "search_unavailable"


async def test_a_wrong_grpc_address_shows_in_readiness(on_weaviate):
    await on_weaviate(DELIVERY)
    lost = await on_weaviate(weaviate_grpc=nowhere()["weaviate_grpc"])

    assert (await lost.internal.get("/readyz")).json()["weaviate"] == "Weaviate is unavailable"


async def test_an_article_removed_during_an_outage_is_not_served_after_it(harness, on_weaviate):
    await (await on_weaviate(DELIVERY, LOGIN)).stop()
    cut_off = await on_weaviate(**nowhere())
    await cut_off.internal.post("/articles/import", json={"articles": [LOGIN], "replace": True})
    await cut_off.stop()

    assert await search(await on_weaviate(), "courier") == ["login"]


async def test_a_wiped_server_is_filled_again(harness, weaviate, on_weaviate):
    retriever = await on_weaviate(DELIVERY, LOGIN)
    async with weaviate.client() as client:
        await client.collections.delete(await copies(harness, "ready"))

    assert await search(retriever, "courier") == ["delivery", "login"]


async def test_replicas_build_a_revision_once(harness, on_weaviate):
    await (await start(harness, DELIVERY, LOGIN)).stop()

    replicas = await asyncio.gather(on_weaviate(), on_weaviate(), on_weaviate())
    found = await asyncio.gather(*(search(replica, "courier") for replica in replicas))

    assert found == [["delivery", "login"]] * 3
    assert await harness.sql(RETRIEVER, "SELECT state FROM index_copies") == [{"state": "ready"}]


async def test_the_old_copy_answers_while_the_next_is_built(on_weaviate, monkeypatch):
    first, second = await on_weaviate(DELIVERY), await on_weaviate()
    reached, released, build = asyncio.Event(), asyncio.Event(), WeaviateIndex._build

    async def held_up(self, name):
        size = await build(self, name)
        reached.set()
        await released.wait()
        return size

    monkeypatch.setattr(WeaviateIndex, "_build", held_up)
    importing = asyncio.create_task(send(first, WRAPPING))
    await asyncio.wait_for(reached.wait(), 20)
    during = await search(second, "presents")
    released.set()
    await importing

    assert during == ["delivery"]
    assert await search(second, "presents") == ["wrapping", "delivery"]


async def test_a_dead_builders_work_is_taken_over(harness, on_weaviate):
    retriever = await on_weaviate(DELIVERY)
    await harness.sql(RETRIEVER, "UPDATE index_copies SET state = 'building' WHERE state = 'ready'")
    await age_copies(harness)

    assert await search(retriever, "courier") == ["delivery"]
    assert await copies(harness, "building") == []


async def test_old_copies_are_dropped_but_never_another_shops(harness, weaviate, on_weaviate):
    await (await on_weaviate(WRAPPING)).stop()
    [other_shops] = await copies(harness, "ready")
    await harness.sql(RETRIEVER, "DELETE FROM index_copies WHERE state = 'ready'")
    await harness.sql(RETRIEVER, "DELETE FROM articles")
    retriever = await on_weaviate(DELIVERY)
    [old] = await copies(harness, "ready")
    await send(retriever, LOGIN)
    await age_copies(harness)

    await on_weaviate()

    async def swept():
        return not await copies(harness, "retired")

    await eventually(swept, 30)
    async with weaviate.client() as client:
        left = await client.collections.list_all()
        await client.collections.delete(other_shops)
    assert (old in left, other_shops in left) == (False, True)
    assert sorted(await search(retriever, "presents")) == ["delivery", "login"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weaviate_url": "weaviate:8080"}, "scheme should be 'http' or 'https'"),
        ({"weaviate_url": "http://weaviate/v1"}, "only a scheme, a host and a port"),
        ({"weaviate_grpc": "weaviate"}, "must be a host and a port"),
    ],
)
def test_a_malformed_address_is_named(settings, message):
    with pytest.raises(ValidationError, match=message):
        WeaviateSettings(**settings)


def test_the_client_is_not_loaded_unless_it_is_configured():
    script = "import sys, countersign_retriever.app; print(*sys.modules)"

    assert (
        "weaviate" not in subprocess.check_output([sys.executable, "-c", script]).decode().split()
    )
