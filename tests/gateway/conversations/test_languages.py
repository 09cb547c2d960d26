from uuid import UUID, uuid4

import pytest

from countersign_contracts.conversation import Choice, Handoff, Reply, RequestInReply
from countersign_contracts.dispatch import RequestSubmitted
from countersign_contracts.refunds import ApprovalDecided
from countersign_contracts.team import HoldChanged
from countersign_gateway.channels.web.languages import best_of
from tests.support.shop import as_customer

GERMAN = {"Accept-Language": "de-AT,en;q=0.5"}
HELLO = Reply(outcome="smalltalk", text="Hola")


@pytest.mark.parametrize(
    ("wishes", "best"),
    [
        ("fr-CA", "fr"),
        ("DE", "de"),
        ("en-GB,de;q=0.9", "en"),
        ("uk, en;q=0.3, es-419 ;q=0.8", "es"),
        ("de;q=0, *;q=0.5", None),
        ("it-DE", None),
        ("", None),
    ],
)
def test_the_language_is_the_most_wanted_of_ours(wishes, best):
    assert best_of(wishes) == best


async def answer_in(chat, language, text, talk=None):
    response = chat.send(text, talk)
    turn = (await chat.turn(text)).model_copy(update={"language": language})
    await chat.harness.publish(turn.answered(HELLO))
    return (await response).json()


async def test_a_conversation_starts_in_the_browser_s_language_and_follows_its_replies(chat):
    response = chat.send("first", headers=GERMAN)
    assert (await chat.answer("first")).language == "de"
    talk = (await response).json()["conversation_id"]

    assert (await answer_in(chat, "es", "second", talk))["language"] == "es"
    assert (await answer_in(chat, "uk", "third", talk))["language"] == "es"

    form = {"order_id": "A-7", "conversation_id": talk}
    headers = as_customer() | GERMAN | {"Prefer": "respond-async"}
    await chat.gateway.public.post("/v1/requests", json=form, headers=headers)
    assert (await chat.harness.event(RequestSubmitted)).turn.language == "es"
    assert await chat.transcript(talk, "language") == ["de"] * 3 + ["es"] * 4


async def test_the_gateway_s_own_replies_and_later_notices_are_in_that_language(harness, chat):
    talk = UUID((await answer_in(chat, "fr", "bonjour"))["conversation_id"])
    await chat.send("4111 1111 1111 1111", talk, headers=GERMAN)
    decided = ApprovalDecided(
        approval_id=uuid4(),
        conversation_id=talk,
        kind="exchange",
        order_id="A-7",
        currency="EUR",
        amount_minor=0,
        approved_minor=0,
        status="approved",
        summary="replace Lamp (A-7)",
        instructions="Send it back.",
        translations={"fr": {"summary": "remplacer Lamp (A-7)", "instructions": "Renvoyez-la."}},
    )
    await harness.publish(decided)
    await harness.settled()

    *_, masked, notice = await chat.transcript(talk)
    assert "masqué le numéro de carte" in masked
    assert notice.startswith("Notre équipe a approuvé") and notice.endswith("Renvoyez-la.")
    assert "remplacer Lamp (A-7)" in notice


async def test_a_refusal_is_in_the_request_s_language(chat):
    client, headers = chat.gateway.public, as_customer() | GERMAN
    talk = (await client.post("/v1/conversations", headers=headers)).json()["id"]

    refused = await client.post(
        f"/v1/conversations/{talk}/attachments", files={"file": b"words"}, headers=headers
    )

    assert refused.json()["detail"].startswith("Diese Datei ist kein JPEG")


async def test_choices_come_with_the_reply_and_stay_in_the_transcript(chat):
    choices = [Choice(label="Lamp", order_id="A-7"), Choice(label="Vase", order_id="A-7")]
    response = chat.send("return it")
    await chat.answer("return it", Reply(outcome="needs_details", text="Which?", choices=choices))

    reply = (await response).json()
    assert [choice["label"] for choice in reply["choices"]] == ["Lamp", "Vase"]
    assert await chat.transcript(reply["conversation_id"], "choices") == [[], reply["choices"]]


async def test_a_handoff_that_opened_a_request_is_told_though_a_person_took_over(harness, chat):
    talk = await chat.exchange("hi")
    response = chat.send("both", talk)
    await chat.turn("both")
    await harness.publish(HoldChanged(conversation_id=talk, held=True, revision=1))
    await harness.settled()
    opened = RequestInReply(order_id="A-7", amount_minor=4000, approval_id=uuid4())
    reply = Reply.handing_off("Opened one.", Handoff(reason="no_policy"))

    await chat.answer("both", reply.model_copy(update={"requests": (opened,)}))

    assert (await response).json()["text"] == "Opened one."
