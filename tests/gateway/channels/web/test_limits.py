import asyncio
import json
import threading
from uuid import uuid4

import pytest

from countersign_gateway.masking import masker
from tests.support import eventually
from tests.support.shop import BEN, as_customer, start_gateway


async def test_the_rate_limit_is_for_each_customer_across_replicas(harness, open_chat):
    settings = {"rate_limit_per_minute": 3, "reply_wait_seconds": 0.01}
    chat, other = await open_chat(**settings), await start_gateway(harness, **settings)
    key = {"Idempotency-Key": "k"}
    await chat.send("first", headers=key)

    burst = await asyncio.gather(*(chat.send("more", through=g) for g in [chat.gateway, other] * 4))

    assert sorted(response.status_code for response in burst) == [202] * 2 + [429] * 6
    waits = [int(r.headers["Retry-After"]) for r in burst if r.status_code == 429]
    assert all(0 < wait <= 60 for wait in waits)
    assert (await chat.send("first", headers=key)).status_code == 202
    assert (await chat.send("hi", headers=as_customer(BEN))).status_code == 202


@pytest.fixture
def scanned(monkeypatch):
    texts, find = [], masker.find_sensitive

    def noting(text, **region):
        texts.append(text)
        return find(text, **region)

    monkeypatch.setattr(masker, "find_sensitive", noting)
    return texts


async def test_a_refused_message_is_never_masked(open_chat, scanned):
    chat = await open_chat(rate_limit_per_minute=2, reply_wait_seconds=0.01)
    key = {"Idempotency-Key": "k"}
    await chat.send("first", headers=key)

    refused = [await chat.send("lost", uuid4()), await chat.send("another", headers=key)]
    burst = await asyncio.gather(*(chat.send("burst") for _ in range(6)))

    assert [response.status_code for response in refused] == [404, 422]
    assert sorted(response.status_code for response in burst) == [202] + [429] * 5
    assert scanned == ["first", "burst"]


async def test_repeats_that_need_masking_are_limited_too(open_chat, scanned):
    chat = await open_chat(rate_limit_per_minute=2)

    key = {"Idempotency-Key": "k"}
    sent = [await chat.send("4111 1111 1111 1111", headers=key) for _ in range(5)]

    assert [response.status_code for response in sent] == [200, 200, 200, 429, 429]
    assert len(scanned) == 3


async def test_others_are_served_while_a_long_message_is_masked(open_chat, monkeypatch):
    begun, may_finish = threading.Event(), threading.Event()

    def slow_when_long(text, **_):
        if len(text) > 1000:
            begun.set()
            may_finish.wait(20)
        return []

    async def has_begun():
        return begun.is_set()

    monkeypatch.setattr(masker, "find_sensitive", slow_when_long)
    chat = await open_chat(reply_wait_seconds=0.01)
    long = chat.send("4 " * 4000)
    await eventually(has_begun)

    short = await chat.send("hi", headers=as_customer(BEN))

    assert (short.status_code, long.done()) == (202, False)
    may_finish.set()
    assert (await long).status_code == 202


async def test_bad_messages_get_a_problem_document_that_names_the_cause(chat):
    causes = {
        json.dumps({"message": " \n\u200b"}): "blank",
        json.dumps({"message": "x" * 8001}): "8000",
        json.dumps({"message": "a\x00b"}): "NUL",
        json.dumps({"message": "a\ud800"}): "message",
        json.dumps({"text": "hi"}): "message",
        "{not json": "not valid JSON",
    }
    headers = as_customer() | {"Content-Type": "application/json"}
    for body, cause in causes.items():
        response = await chat.gateway.public.post("/v1/chat", content=body, headers=headers)

        assert response.status_code == 422
        assert response.headers["Content-Type"] == "application/problem+json"
        assert cause in response.json()["detail"]
    assert not await chat.dispatched()


@pytest.mark.parametrize(("characters", "status"), [(8000, 202), (70_000, 413)])
async def test_size_limits(open_chat, characters, status):
    chat = await open_chat(reply_wait_seconds=0.01)

    assert (await chat.send("é" * characters)).status_code == status
