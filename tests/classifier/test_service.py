"""The service on real NATS, with the real model."""

import asyncio
import json

import pytest
from click.testing import CliRunner

from countersign_cli.client import Stack
from countersign_cli.main import main
from countersign_contracts.conversation import Outcome, ReplyReady, Route
from countersign_contracts.dispatch import (
    MessageReceived,
    OrderIntentClassified,
    QuestionClassified,
)
from countersign_contracts.topology import CLASSIFIER
from tests.classifier.turns import turn, which_order
from tests.support.harness import TOKENS

pytestmark = pytest.mark.usefixtures("classifier")


async def results(harness, kind, *turns):
    """The event of this kind that each turn led to, in the order of the turns."""
    for each in turns:
        await harness.publish(MessageReceived(turn=each))
    await harness.settled()
    events = await harness.events(kind)
    by_turn = {e.turn_id if kind is ReplyReady else e.turn.id: e for e in events}
    return [by_turn[each.id] for each in turns]


async def test_messages_about_orders_go_to_refunds_with_their_scores(harness):
    texts = [
        "Where has LM-4 got to?",
        "Cancel LM-4, I want my money back",
        "Any sign of my refund?",
    ]

    events = await results(harness, OrderIntentClassified, *map(turn, texts))

    routes = [event.intent.route for event in events]
    assert routes == [Route.ORDER_STATUS, Route.REFUND_REQUEST, Route.REFUND_STATUS]
    assert [event.turn.text for event in events] == texts
    [step] = events[0].turn.steps
    assert (step.service, step.result["route"]) == ("classifier", "order_status")
    assert "MiniLM" in step.model
    assert sum(step.result["scores"].values()) == pytest.approx(1, abs=0.01)


async def test_the_help_center_is_searched_even_for_what_seems_out_of_scope(harness):
    turns = turn("Do you ship to Iceland?"), turn("Who composed the Four Seasons?")

    events = await results(harness, QuestionClassified, *turns)

    assert [event.intent.route for event in events] == [Route.QUESTION, Route.OUT_OF_SCOPE]


async def test_each_kind_of_small_talk_gets_its_own_reply(harness):
    fitting = {
        "hey, good morning": "Hello",
        "thanks a bunch": "welcome",
        "bye then": "Goodbye",
        "are you some kind of bot?": "automated",
    }

    events = await results(harness, ReplyReady, *map(turn, fitting))

    for event, word in zip(events, fitting.values(), strict=True):
        assert event.reply.outcome is Outcome.SMALLTALK
        assert word in event.reply.text


async def test_only_asking_for_a_person_silences_the_agent(harness):
    turns = turn("Please let me speak with a human"), turn("You have charged my card twice")

    person, dispute = (e.reply.handoff for e in await results(harness, ReplyReady, *turns))

    assert (person.reason, person.silences_agent) == ("asked_for_person", True)
    assert (dispute.reason, dispute.silences_agent) == ("billing_dispute", False)


async def test_refunds_gets_each_clause_and_the_language(harness):
    text = "Hola, quiero devolver la lámpara y el cojín."

    [event] = await results(harness, OrderIntentClassified, turn(text))

    assert event.turn.language == "es"
    assert [(text[c.start : c.end], max(c.acts, key=c.acts.get)) for c in event.clauses] == [
        ("Hola,", "courtesy"),
        ("quiero devolver la lámpara", "refund"),
        ("y el cojín.", "detail"),
    ]


async def test_an_answer_to_its_question_goes_back_to_refunds(harness):
    [event] = await results(harness, OrderIntentClassified, turn("Gift card", which_order()))

    assert (event.intent.route, len(event.clauses)) == (Route.REFUND_REQUEST, 1)


async def test_a_redelivered_message_is_passed_on_once(harness):
    repeated = turn("Refund LM-4")

    await results(harness, OrderIntentClassified, repeated, repeated)

    assert len(await harness.events(OrderIntentClassified)) == 1


async def test_an_expired_turn_goes_no_further(harness):
    await harness.publish(MessageReceived(turn=turn("Refund LM-4", seconds_left=-1)))
    await harness.settled()

    assert await harness.events(OrderIntentClassified) == []
    assert await harness.events(ReplyReady) == []
    assert await harness.dead_letters(CLASSIFIER) == []


async def test_the_internal_route_refuses_a_stranger_and_a_blank_text(classifier):
    stranger = {"Authorization": f"Bearer {TOKENS['shop']}"}

    refused = await classifier.internal.post("/classify", json={"texts": ["hi"]}, headers=stranger)
    blank = await classifier.internal.post("/classify", json={"texts": ["hi", " "]})

    assert (refused.status_code, blank.status_code) == (401, 422)
    assert blank.json()["detail"].startswith("texts.1")


@pytest.fixture
def classify(classifier, monkeypatch):
    urls = {CLASSIFIER: str(classifier.internal.base_url).rstrip("/")}
    monkeypatch.setattr(
        Stack, "current", lambda: Stack("", "", urls, {CLASSIFIER: TOKENS["operator"]})
    )

    def run(texts):
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        return CliRunner().invoke(main, ["classify", "--json"], input=lines)

    return lambda texts: asyncio.to_thread(run, texts)


async def test_the_command_prints_a_route_for_each_line_in_order(classify):
    result = await classify(["hello", "Refund LM-4", "Do you ship to Iceland?"] * 40)

    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["route"] for row in rows] == ["smalltalk", "refund_request", "question"] * 40
    assert all(0.5 < row["confidence"] <= 1 for row in rows)


async def test_the_command_names_the_message_that_it_cannot_take(classify):
    blank, long = await classify(["hello", " "]), await classify(["x" * 8001])

    assert (blank.exit_code, blank.stdout) == (1, "")
    assert "Message 2 is blank" in blank.stderr
    assert "Message 1 is over 8,000 characters" in long.stderr
