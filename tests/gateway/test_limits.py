import asyncio
import json

import pytest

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
