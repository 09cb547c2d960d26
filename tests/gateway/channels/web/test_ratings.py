from uuid import uuid4

from countersign_contracts.conversation import Outcome, Reply
from tests.support.shop import BEN, as_customer

ANSWER = Reply(outcome=Outcome.ANSWERED, text="We do.")


async def test_a_customer_rates_only_the_answers_of_their_own_conversation(chat):
    talk = await chat.exchange("Do you ship?", reply=ANSWER)
    await chat.exchange("Thanks", talk)
    other = await chat.exchange("And to Malta?", reply=ANSWER)
    question, answer, _, small_talk = await chat.transcript(talk, "id")

    async def rate(body, message=answer, conversation=talk, headers=None):
        url = f"/v1/conversations/{conversation}/messages/{message}/rating"
        headers = as_customer() if headers is None else headers
        return (await chat.gateway.public.post(url, json=body, headers=headers)).status_code

    for rating in ("helpful", None, "not_helpful"):
        assert await rate({"rating": rating}) == 200
        assert await chat.transcript(talk, "rating") == [None, rating, None, None]

    good = {"rating": "helpful"}
    assert [await rate(good, id) for id in (question, small_talk, uuid4(), "x")] == [404] * 4
    assert await rate(good, conversation=other) == 404
    assert await rate(good, headers=as_customer(BEN)) == 404
    assert await rate(good, headers={}) == 401
    assert [await rate(body) for body in ({}, {"rating": 5}, good | {"why": "x"})] == [422] * 3
    assert await chat.transcript(talk, "rating") == [None, "not_helpful", None, None]
