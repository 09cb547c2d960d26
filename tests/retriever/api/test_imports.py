import asyncio
import threading

import pytest

from countersign_contracts.topology import RETRIEVER
from countersign_runtime.models.embedding import Embedder
from tests.retriever.helpers import DELIVERY, LOGIN, ask, search, send

WRAPPING = {"id": "wrapping", "title": "Gift wrapping", "body": "We wrap presents for €3 each."}


@pytest.fixture
def embedded(monkeypatch):
    """Every text that the real model is given."""
    texts, embed = [], Embedder.embed

    def recording(self, batch):
        texts.extend(batch)
        return embed(self, batch)

    monkeypatch.setattr(Embedder, "embed", recording)
    return texts


async def test_an_import_adds_and_updates_and_only_replace_removes(harness, start):
    retriever = await start(DELIVERY, LOGIN)

    merged = await send(retriever, WRAPPING, LOGIN | {"body": "Ask us for a new password."})
    kept = await search(retriever, "courier")
    replaced = await send(retriever, WRAPPING, replace=True)

    assert merged == {"added": 1, "updated": 1, "unchanged": 0, "removed": 0}
    assert kept[0] == "delivery"
    assert replaced == {"added": 0, "updated": 0, "unchanged": 1, "removed": 2}
    assert await search(retriever, "courier") == ["wrapping"]


async def test_an_article_that_became_a_draft_is_taken_down(harness, start):
    retriever = await start(DELIVERY, LOGIN)

    await send(retriever, LOGIN, drafts=["delivery"])

    assert await search(retriever, "courier") == ["login"]


async def test_every_replica_sees_an_import_at_once(harness, start):
    first, second = await start(DELIVERY), await start()
    assert await search(second, "presents") == ["delivery"]

    await send(first, WRAPPING, replace=True)

    assert await search(second, "presents") == ["wrapping"]


async def test_unchanged_text_is_not_embedded_again_by_an_import_or_a_restart(
    harness, start, embedded
):
    retriever = await start(DELIVERY, LOGIN)
    embedded.clear()

    summary = await send(retriever, DELIVERY | {"url": "/moved"}, LOGIN)
    await retriever.stop()
    await start()
    reply = await ask(harness, "Do you deliver to Norway?")

    assert summary == {"added": 0, "updated": 1, "unchanged": 1, "removed": 0}
    assert reply.citations[0].url == "/moved"
    assert embedded == ["do you deliver to norway?"]


async def test_another_models_vectors_are_never_used(harness, start):
    await (await start(DELIVERY, LOGIN)).stop()
    await harness.sql(RETRIEVER, r"UPDATE chunks SET recipe = 'older', vector = '\x0000803f'")
    await harness.sql(RETRIEVER, "UPDATE index_copies SET recipe = 'older'")

    await start()

    assert (await ask(harness, "I forgot my password")).citations[0].article_id == "login"


async def test_the_old_articles_answer_while_an_import_is_being_embedded(
    harness, start, monkeypatch
):
    retriever = await start(DELIVERY)
    reached, released, embed = threading.Event(), threading.Event(), Embedder.embed

    def held_up(self, texts):
        if WRAPPING["title"] in texts:
            reached.set()
            released.wait(20)
        return embed(self, texts)

    monkeypatch.setattr(Embedder, "embed", held_up)
    importing = asyncio.create_task(send(retriever, LOGIN, WRAPPING, replace=True))
    assert await asyncio.to_thread(reached.wait, 20)
    during = await search(retriever, "password")
    released.set()
    await importing

    assert during == ["delivery"]
    assert await search(retriever, "password") == ["login", "wrapping"]


async def test_an_import_that_fails_at_its_last_write_changes_nothing(harness, start):
    retriever = await start(DELIVERY)
    await harness.sql(RETRIEVER, "ALTER TABLE help_center ADD CHECK (revision < 2)", owner=True)

    body = {"articles": [LOGIN], "replace": True}
    response = await retriever.internal.post("/articles/import", json=body)

    assert response.status_code == 500
    assert await harness.sql(RETRIEVER, "SELECT id FROM articles") == [{"id": "delivery"}]


async def test_racing_replacements_leave_one_of_them_whole(harness, start):
    first, second = await start(DELIVERY), await start()

    await asyncio.gather(
        send(first, DELIVERY, LOGIN, replace=True), send(second, WRAPPING, replace=True)
    )

    seen = [sorted(await search(replica, "help")) for replica in (first, second)]
    assert seen[0] == seen[1]
    assert seen[0] in (["delivery", "login"], ["wrapping"])


async def test_the_port_refuses_an_empty_or_ambiguous_import_and_a_stranger(harness, start):
    retriever = await start(DELIVERY)

    async def post(articles, **request):
        body = {"articles": articles, "replace": True}
        return await retriever.internal.post("/articles/import", json=body, **request)

    empty, twice = await post([]), await post([LOGIN, LOGIN])
    stranger = await post([LOGIN], headers={"Authorization": "Bearer guess"})

    assert [response.status_code for response in (empty, twice, stranger)] == [422, 422, 401]
    assert "'login' is used by 2 articles" in twice.json()["detail"]
    assert await search(retriever, "anything") == ["delivery"]


async def test_an_article_without_visible_text_is_never_an_answer(harness, start):
    retriever = await start({"id": "map", "title": "The", "body": "![map](map.png)"})

    assert await search(retriever, "") == ["map"]
    assert (await ask(harness, "The")).handoff.reason == "no_answer"
