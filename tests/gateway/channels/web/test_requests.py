import asyncio
from uuid import uuid4

from countersign_contracts.conversation import Handoff, Outcome, Reply, RequestInReply
from countersign_contracts.dispatch import RequestSubmitted, WithdrawalSubmitted
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.team import HandoffRequested
from countersign_contracts.topology import GATEWAY
from tests.support.full_shop import COAT, HOME, start_full_shop, swap
from tests.support.shop import ADA, BEN, as_customer, bearer, delivered

EXCHANGE = {
    "kind": "exchange",
    "order_id": "A-7",
    "terms": {"lines": [{"line_id": "1", "quantity": 2, "new_variant_id": "lamp-black"}]},
}


def post(chat, body, path="/v1/requests", headers=None):
    headers = as_customer() | (headers or {})
    return asyncio.create_task(chat.gateway.public.post(path, json=body, headers=headers))


async def open_it(harness):
    """Plays refunds."""
    event = await harness.event(RequestSubmitted)
    opened = RequestInReply(**vars(event.request), amount_minor=0, approval_id=uuid4())
    reply = Reply(outcome=Outcome.REQUEST_PENDING, text="Asked.", requests=[opened])
    await harness.publish(event.turn.answered(reply))
    return event


async def test_a_request_is_a_turn_that_needs_no_classifier_and_no_tokens(harness, chat):
    key = {"Idempotency-Key": "k"}
    sent = post(chat, EXCHANGE, headers=key)
    event = await open_it(harness)

    reply = (await sent).json()

    assert (reply["outcome"], reply["choices"]) == ("request_pending", [])
    assert reply["requests"][0]["terms"] == EXCHANGE["terms"]
    assert (event.turn.token_allowance, await chat.dispatched()) == (0, [])
    assert (await post(chat, EXCHANGE, headers=key)).json() == reply
    assert (await post(chat, EXCHANGE | {"kind": "refund"}, headers=key)).status_code == 422


async def test_a_request_waits_for_the_message_before_it(harness, chat):
    first = chat.send("first")
    talk = str((await chat.turn("first")).conversation_id)
    await post(chat, EXCHANGE | {"conversation_id": talk}, headers={"Prefer": "respond-async"})
    await harness.settled()
    assert not await harness.events(RequestSubmitted)

    await chat.answer("first")

    assert (await first).json()["requests"] == []
    assert (await open_it(harness)).request.terms.lines[0].new_variant_id == "lamp-black"


async def test_a_form_is_assessed_while_a_person_has_the_conversation(harness, chat):
    held = Reply.handing_off("One moment.", Handoff(reason="asked", silences_agent=True))
    talk = await chat.exchange("A person, please", reply=held)
    sent = post(chat, EXCHANGE | {"conversation_id": str(talk)})

    turn = (await harness.event(RequestSubmitted)).turn
    await harness.publish(turn.answered(Reply(outcome=Outcome.REQUEST_DECLINED, text="Too late.")))

    assert (await sent).json()["text"] == "Too late."


async def test_with_refunds_down_a_person_gets_the_whole_request(harness, open_chat):
    chat = await open_chat(turn_timeout_seconds=0.1)

    assert (await post(chat, EXCHANGE)).json()["outcome"] == "handoff"

    message = (await harness.event(HandoffRequested)).message
    assert message == "My request for order A-7: exchange, 2 of item 1 for lamp-black."


async def test_ids_that_nothing_has_checked_are_masked(harness, chat):
    card = "4111 1111 1111 1111"
    form = EXCHANGE | {"terms": {"lines": [{"line_id": card, "new_variant_id": card}]}}

    await post(chat, form, headers={"Prefer": "respond-async"})

    text = (await harness.event(RequestSubmitted)).turn.text
    assert "A-7" in text and "4111" not in text


async def test_an_address_is_not_masked(harness, chat):
    address = HOME | {"line2": "PIN 560001, gate 415-555-2671", "postal_code": "97301-1234"}
    moving = {"kind": "address_change", "order_id": "A-7", "terms": {"address": address}}

    await post(chat, moving, headers={"Prefer": "respond-async"})

    event = await harness.event(RequestSubmitted)
    assert event.request.terms.address.model_dump() == address
    assert address["line2"] in event.turn.text


async def test_a_withdrawal_is_a_turn(harness, chat):
    approval_id = uuid4()
    sent = post(chat, None, f"/v1/requests/{approval_id}/withdraw")

    turn = (await harness.event(WithdrawalSubmitted, approval_id=approval_id)).turn
    await harness.publish(turn.answered(Reply(outcome=Outcome.REFUND_WITHDRAWN, text="Done.")))

    assert (await sent).json()["outcome"] == "refund_withdrawn"


async def test_bad_requests_are_refused_with_their_cause(harness, chat):
    causes = {
        "amount_minor": {"amount_minor": 100},
        "only staff": {"reason": "goodwill"},
        "terms.line": {"terms": {"line": []}},
        "quantity": {"terms": {"lines": [{"line_id": "1", "quantity": 0}]}},
        "card number": {"terms": {"address": HOME | {"line2": "4111 1111 1111 1111"}}},
        "NUL": {"order_id": "a\x00"},
    }
    for cause, change in causes.items():
        response = await post(chat, EXCHANGE | change)

        assert (response.status_code, cause in response.json()["detail"]) == (422, True), cause
    assert not await harness.sql(GATEWAY, "SELECT id FROM turns")


async def test_a_conversation_has_one_owner(chat):
    talk = str(await chat.exchange("hello"))

    async def owner_of(id):
        asking = {"json": {"id": id}, "headers": bearer("approvals-token")}
        return (await chat.gateway.internal.post("/conversation-owner", **asking)).json()

    intruding = await post(chat, EXCHANGE | {"conversation_id": talk}, headers=as_customer(BEN))

    assert intruding.status_code == 404
    assert (await owner_of(talk), await owner_of(str(uuid4()))) == (ADA, None)


async def test_a_quote_opens_nothing_and_gives_the_transcript_its_sentence(harness, open_chat):
    chat = await open_chat(refunds=await start_full_shop(harness, delivered("A-1", COAT)))
    dearer, quoting = swap("xl").model_dump(mode="json"), "/v1/requests/quote"

    quote = (await post(chat, dearer, quoting)).json()
    unknown = [await post(chat, dearer | {"kind": "gift"}, to) for to in (quoting, "/v1/requests")]
    anothers = await post(chat, dearer, quoting, as_customer(BEN))
    missing = await post(chat, dearer | {"order_id": "A-2"}, quoting)

    assert (quote["verdict"], quote["amount_minor"], quote["due_minor"]) == ("allowed", 0, 1500)
    assert [(each.status_code, "'gift'" in each.text) for each in unknown] == [(422, True)] * 2
    assert (anothers.status_code, anothers.json()) == (404, missing.json())
    assert not await harness.events(ApprovalRequested)
    reply = (await post(chat, dearer)).json()
    assert await chat.transcript(reply["conversation_id"]) == [quote["asked"], reply["text"]]
