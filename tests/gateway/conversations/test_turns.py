import asyncio
from uuid import uuid4

from countersign_contracts.conversation import Handoff, Outcome, Reply
from countersign_contracts.team import HandoffRequested, HoldChanged
from tests.support import eventually
from tests.support.shop import BEN, as_customer, start_gateway

FOR_A_PERSON = Reply.handing_off("One moment.", Handoff(reason="asked", silences_agent=True))


async def test_a_reply_reaches_a_request_that_waits_on_another_replica(harness, chat):
    other = await start_gateway(harness)
    texts = [f"message {n}" for n in range(6)]
    responses = [chat.send(text, through=other) for text in texts]
    for text in texts:
        await chat.answer(text)

    bodies = [response.json() for response in await asyncio.gather(*responses)]

    assert [body["text"] for body in bodies] == [f"Re: {text}" for text in texts]


async def test_a_second_message_waits_for_the_first_and_then_knows_its_reply(harness, chat):
    other = await start_gateway(harness)
    talk = await chat.exchange("hello")
    first = chat.send("first", talk)
    await chat.turn("first")
    second = chat.send("second", talk, through=other)
    await eventually(lambda: _contains(chat, talk, "second"))
    await harness.settled()
    assert [turn.text for turn in await chat.dispatched()] == ["hello", "first"]

    await chat.answer("first")
    turn = await chat.answer("second")

    assert [past.text for past in turn.history] == ["hello", "Re: hello", "first", "Re: first"]
    assert [(await reply).json()["text"] for reply in (first, second)] == [
        "Re: first",
        "Re: second",
    ]


async def test_a_message_that_another_replica_queues_behind_the_first_gets_its_turn(harness, chat):
    first = chat.send("first")
    talk = (await chat.turn("first")).conversation_id
    other = await start_gateway(harness)
    await chat.send("second", str(talk), headers={"Prefer": "respond-async"}, through=other)
    await other.stop()

    await chat.answer("first")

    assert (await first).json()["text"] == "Re: first"
    assert [past.text for past in (await chat.turn("second")).history] == ["first", "Re: first"]


async def test_racing_repeats_of_a_key_are_one_turn(harness, chat):
    replicas = [chat.gateway, await start_gateway(harness)] * 3
    repeats = [chat.send("hi", headers={"Idempotency-Key": "k"}, through=one) for one in replicas]
    await chat.answer("hi")

    bodies = [response.json() for response in await asyncio.gather(*repeats)]

    assert all(body == bodies[0] for body in bodies)
    assert len(await chat.dispatched()) == 1


async def test_a_key_belongs_to_one_message_of_one_customer(open_chat):
    chat = await open_chat(reply_wait_seconds=0.01)
    key = {"Idempotency-Key": "k"}
    first = await chat.send("hi", headers=key)

    reused = await chat.send("something else", headers=key)
    another_customers = await chat.send("hi", headers=key | as_customer(BEN))

    assert (reused.status_code, another_customers.status_code) == (422, 202)
    assert another_customers.json()["turn_id"] != first.json()["turn_id"]


async def test_a_slow_reply_gets_202_and_then_arrives_in_the_transcript(open_chat):
    chat = await open_chat(reply_wait_seconds=0.01)
    response = await chat.send("hi")
    assert (response.status_code, set(response.json())) == (202, {"conversation_id", "turn_id"})

    turn = await chat.answer("hi")

    await eventually(lambda: _contains(chat, turn.conversation_id, "Re: hi"))


async def test_a_message_accepted_while_the_broker_is_down_is_not_lost(harness, open_chat):
    chat = await open_chat(reply_wait_seconds=0.01)
    harness.nats.stop()
    assert (await chat.send("hi")).status_code == 202

    harness.nats.start()

    assert (await chat.turn("hi")).customer.email == "ada@example.com"


async def test_only_the_first_reply_closes_a_turn(harness, chat):
    talk = await chat.exchange("hi")

    await chat.answer("hi")
    await chat.answer("hi", Reply(outcome=Outcome.ANSWERED, text="Another"))
    await harness.settled()

    assert await chat.transcript(talk) == ["hi", "Re: hi"]


async def test_an_unanswered_turn_goes_to_a_person_and_late_news_is_still_told(harness, open_chat):
    chat = await open_chat(turn_timeout_seconds=0.05)
    assert (await chat.send("refund")).json()["outcome"] == "handoff"
    handoff = await harness.event(HandoffRequested)
    assert (handoff.handoff.reason, handoff.message) == ("timeout", "refund")

    for outcome in (Outcome.ANSWERED, Outcome.REFUND_PENDING, Outcome.REFUND_PENDING):
        await chat.answer("refund", Reply(outcome=outcome, text="Late"))
    await harness.settled()

    outcomes = await chat.transcript(handoff.conversation_id, "outcome")
    assert outcomes == [None, "handoff", "refund_pending"]


async def test_the_agent_is_silent_from_a_request_for_a_person_until_release(harness, chat):
    talk = await chat.exchange("a person please", reply=FOR_A_PERSON)

    assert (await chat.send("hello?", talk)).json()["outcome"] == "handoff"
    assert (await harness.event(HandoffRequested, message="hello?")).follow_up

    await harness.publish(HoldChanged(conversation_id=talk, held=False, revision=2))
    await harness.settled()
    await harness.publish(HoldChanged(conversation_id=talk, held=True, revision=1))
    await harness.settled()
    await chat.exchange("back again", talk)
    assert (await chat.transcript(talk))[-1] == "Re: back again"


async def test_a_reply_being_written_is_dropped_when_a_person_steps_in(harness, chat):
    response = chat.send("hi")
    talk = (await chat.turn("hi")).conversation_id
    await harness.publish(HoldChanged(conversation_id=talk, held=True, revision=1))
    await harness.settled()

    await chat.answer("hi")

    assert (await response).json()["outcome"] == "handoff"
    assert "Re: hi" not in await chat.transcript(talk)


async def test_someone_elses_conversation_reads_like_a_missing_one(chat):
    theirs, client, ben = await chat.exchange("hi"), chat.gateway.public, as_customer(BEN)

    answers = [
        response
        for talk in (theirs, uuid4(), "not-an-id")
        for response in (
            await client.get(f"/v1/conversations/{talk}", headers=ben),
            await client.get(f"/v1/conversations/{talk}/events", headers=ben),
            await chat.send("mine now", talk, ben),
        )
    ]

    assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}


async def _contains(chat, talk, text):
    return text in await chat.transcript(talk)
