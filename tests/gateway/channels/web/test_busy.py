"""Many turns at once."""

import asyncio

from countersign_contracts.conversation import Handoff, Outcome, Reply
from countersign_contracts.team import HandoffRequested
from countersign_contracts.topology import GATEWAY
from countersign_gateway.conversations.own_replies import with_a_person

TEXTS = [f"message {n}" for n in range(8)]


async def test_each_gets_its_own_reply_and_ticket_unless_a_person_took_over(harness, open_chat):
    chat = await open_chat(rate_limit_per_minute=0)
    responses = [chat.send(text) for text in TEXTS]
    turns = [await chat.turn(text) for text in TEXTS]
    taken = {"id": turns[3].conversation_id}
    await harness.sql(GATEWAY, "UPDATE conversations SET held = true WHERE id = %(id)s", taken)

    for turn in turns:
        reply = Reply.handing_off(f"Re: {turn.text}", Handoff(reason="no_answer"))
        await harness.publish(turn.answered(reply))
    await asyncio.gather(*responses)
    await harness.settled()

    assert [await chat.transcript(turn.conversation_id) for turn in turns] == [
        [text, with_a_person().text if n == 3 else f"Re: {text}"] for n, text in enumerate(TEXTS)
    ]
    tickets = await harness.events(HandoffRequested)
    assert sorted((ticket.message, ticket.follow_up) for ticket in tickets) == [
        (text, n == 3) for n, text in enumerate(TEXTS)
    ]
    closed = await harness.sql(GATEWAY, "SELECT outcome FROM turns WHERE state = 'closed'")
    assert closed == [{"outcome": Outcome.HANDOFF}] * len(TEXTS)
