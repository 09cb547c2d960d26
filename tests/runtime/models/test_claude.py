from typing import get_args

import pytest
from anthropic.types import Model
from pydantic import BaseModel, Field
from structlog.testing import capture_logs

from countersign_runtime.models.claude.calls import Call, Failure
from countersign_runtime.models.claude.connection import claude_if_keyed
from countersign_runtime.models.claude.settings import ClaudeSettings
from tests.support.claude_stand_in import Says
from tests.support.shop import turn


class Rating(BaseModel):
    score: float = Field(ge=0, le=1)


async def ask(claude, model="claude-haiku-4-5", allowance=10_000, steps=(), **settings):
    client = claude_if_keyed(ClaudeSettings(**claude.settings, **settings))
    call = Call("test", "rate", model, "Rate it.", "A teapot", Rating, reply_tokens=50)
    try:
        return await client.ask(call, turn("hi", token_allowance=allowance).after(*steps))
    finally:
        await client.close()


def test_without_a_key_there_is_no_client():
    assert claude_if_keyed(ClaudeSettings()) is None


async def test_cached_tokens_are_counted_and_priced(claude):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 2000, "output_tokens": 100}
    claude.respond = lambda _: Says({"score": 0.5}, usage=usage)

    result = await ask(claude)

    [step] = result.steps
    assert (result.value, step.tokens) == (Rating(score=0.5), 3100)
    assert step.usage.cost_usd == pytest.approx((1000 * 1 + 2000 * 0.1 + 100 * 5) / 1e6)


@pytest.mark.parametrize("model", [*get_args(get_args(Model)[0]), "claude-sonnet-4-5"])
async def test_every_model_takes_the_request_and_has_room_to_reply_after_thinking(claude, model):
    claude.respond = lambda _: {"score": 1}

    result = await ask(claude, model)

    assert result.value == Rating(score=1)
    assert result.steps[0].tokens == 120 + claude.asked[0].thinking_tokens


async def test_an_unknown_price_is_unknown_until_it_is_set(claude):
    claude.respond = lambda _: {"score": 1}
    prices = {"own-model": {"input": 10, "output": 50}}

    unknown, known = (
        await ask(claude, "own-model"),
        await ask(claude, "own-model", model_prices=prices),
    )

    assert unknown.steps[0].usage.cost_usd is None
    assert known.steps[0].usage.cost_usd == pytest.approx(0.002)


@pytest.mark.parametrize(
    ("says", "failure", "tokens"),
    [
        (Says('{"sco', "max_tokens"), Failure.TRUNCATED, 120),
        (Says("", "refusal"), Failure.REFUSAL, 120),
        (Says({"score": 1}, "schema_enforcement_failed"), Failure.SCHEMA_NOT_ENFORCED, 120),
        (Says({"score": 7}), Failure.INVALID_OUTPUT, 120),
        (Says("Sure! Here you go"), Failure.INVALID_OUTPUT, 120),
        (Says(status=401), Failure.BAD_KEY, 0),
        (Says(status=404), Failure.BAD_REQUEST, 0),
    ],
)
async def test_each_failure_has_its_own_reason_and_no_fallback(claude, says, failure, tokens):
    claude.respond = lambda _: says

    result = await ask(claude)

    assert (result.value, len(claude.asked)) == (failure, 1)
    assert [(step.failure, step.tokens) for step in result.steps] == [(failure, tokens)]


@pytest.mark.parametrize("status", [429, 500, 529])
async def test_a_provider_error_goes_to_the_fallback_model_at_once(claude, status):
    claude.respond = lambda asked: {"score": 1} if asked.model == "other" else Says(status=status)

    result = await ask(claude, fallback_model="other")

    assert result.value == Rating(score=1)
    assert [(s.attempt, s.failure) for s in result.steps] == [(1, Failure.UNAVAILABLE), (2, None)]


async def test_a_missed_deadline_is_charged_the_most_it_could_have_used(claude):
    claude.respond = lambda _: Says({"score": 1}, delay=60)

    result = await ask(claude, model_deadline_seconds=0.2)

    assert result.value is Failure.TIMEOUT
    assert result.steps[0].usage.estimated and result.steps[0].tokens > 4550


async def test_a_turn_waits_out_one_deadline_and_no_second(claude):
    claude.respond = lambda _: Says({"score": 1}, delay=60)
    first = await ask(claude, model_deadline_seconds=0.2)

    second = await ask(claude, allowance=50_000, steps=first.steps)

    assert (second.value, second.steps) == (Failure.TIMEOUT, ())


async def test_a_call_that_could_overshoot_the_allowance_is_not_made(claude):
    assert (await ask(claude, allowance=500)).value is Failure.BUDGET_EXHAUSTED
    assert not claude.asked


async def test_a_bad_key_is_plain_in_the_logs(claude):
    claude.respond = lambda _: Says(status=401)

    with capture_logs() as logs:
        await ask(claude)

    assert "ANTHROPIC_API_KEY" in logs[0]["event"] and "a-test-key" not in str(logs)
