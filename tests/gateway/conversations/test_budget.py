import asyncio

from countersign_contracts.conversation import Outcome, Reply, Step, Usage
from countersign_contracts.topology import GATEWAY
from tests.support.shop import start_gateway


async def use(chat, text, tokens, cost=None):
    usage = Usage(input_tokens=tokens, cost_usd=cost)
    step = Step(service="retriever", name="answer", latency_ms=1, usage=usage)
    turn = await chat.turn(text)
    await chat.harness.publish(turn.answered(Reply(outcome=Outcome.ANSWERED, text="So."), step))
    await chat.harness.settled()
    return turn


async def test_concurrent_turns_on_two_replicas_cannot_overshoot_the_day(harness, open_chat):
    limits = {"tokens_per_turn": 1000, "tokens_per_day": 2500, "reply_wait_seconds": 0.01}
    chat, other = await open_chat(**limits), await start_gateway(harness, **limits)

    await asyncio.gather(
        *(chat.send(f"q{n}", through=[chat.gateway, other][n % 2]) for n in range(6))
    )
    await harness.settled()

    turns = sorted(await chat.dispatched(), key=lambda turn: turn.token_allowance)
    assert [turn.token_allowance for turn in turns] == [0, 0, 0, 500, 1000, 1000]
    await use(chat, turns[-1].text, 300)
    await chat.send("later")
    assert (await chat.turn("later")).token_allowance == 700


async def test_a_conversation_gets_only_what_it_has_left(harness, open_chat):
    chat = await open_chat(
        tokens_per_turn=1000, tokens_per_conversation=1200, reply_wait_seconds=0.01
    )
    talk = (await chat.send("first")).json()["conversation_id"]
    await use(chat, "first", 900, cost=0.25)

    await chat.send("second", talk)

    assert (await use(chat, "second", 10)).token_allowance == 300
    costs = await harness.sql(GATEWAY, "SELECT cost_usd FROM turns ORDER BY created_at")
    assert [row["cost_usd"] for row in costs] == [0.25, None]


async def test_a_queued_turn_gets_what_the_one_before_it_left_of_the_day(harness, open_chat):
    chat = await open_chat(tokens_per_turn=1000, tokens_per_day=1000, reply_wait_seconds=0.01)
    talk = (await chat.send("first")).json()["conversation_id"]
    await chat.send("queued", talk)

    await use(chat, "first", 100)

    assert (await chat.turn("queued")).token_allowance == 900
    assert await harness.sql(GATEWAY, "SELECT tokens FROM token_days") == [{"tokens": 1000}]


async def test_a_timed_out_turn_is_charged_in_full(harness, open_chat):
    chat = await open_chat(tokens_per_turn=1000, turn_timeout_seconds=0.05)

    await chat.send("hi")

    assert await harness.sql(GATEWAY, "SELECT tokens FROM token_days") == [{"tokens": 1000}]
