"""What the real model and the rules make of messages together."""

from pathlib import Path

import pytest

from countersign_classifier.routing.decision import Context, Thresholds, decide
from countersign_classifier.routing.labels import LABELS_OF_ROUTE
from countersign_classifier.routing.local_model.examples import read_examples, shipped_examples
from countersign_classifier.routing.normalizing import neutral, words
from countersign_contracts.conversation import Focus, Outcome, Route
from tests.classifier.turns import QUOTED, agent_said, turn, which_order

HELD_OUT = read_examples(Path(__file__).parent / "held_out")
STORY = (
    "We spent most of August repainting the shed, and my brother came to stay with his boys. "
    "The roads round here are still being dug up. "
)


@pytest.fixture
def intent_of(reader):
    async def intent_of(text, *history):
        return decide(
            await reader.read(text), Context.of(turn(text, *history)), Thresholds()
        ).intent

    return intent_of


def test_no_held_out_message_is_among_the_examples():
    learnt = {tuple(words(neutral(example.text))) for example in shipped_examples()}

    assert [text for _, text in HELD_OUT if tuple(words(neutral(text))) in learnt] == []


async def test_nine_in_ten_held_out_messages_take_the_right_route(intent_of):
    wrong = [
        text
        for label, text in HELD_OUT
        if label not in LABELS_OF_ROUTE[(await intent_of(text)).route]
    ]

    print(f"{len(HELD_OUT) - len(wrong)} of {len(HELD_OUT)} held-out messages")
    assert len(wrong) <= len(HELD_OUT) / 10, wrong


async def test_asking_to_be_called_or_written_to_is_asking_for_a_person(intent_of):
    routes = {
        "Call me on [phone number] about my delivery": Route.HUMAN,
        "Call me on 555-0100 about my delivery": Route.HUMAN,
        "Could you ring [phone number]? It's about LM-4": Route.HUMAN,
        "Can somebody email me personally about my shipment": Route.HUMAN,
        "Where is my delivery? My number is [phone number]": Route.ORDER_STATUS,
        "Does the courier phone ahead?": Route.QUESTION,
    }

    assert {text: (await intent_of(text)).route for text in routes} == routes


async def test_declining_a_person_does_not_fetch_one(intent_of):
    intent = await intent_of("I don't need a human, just tell me the delivery cost")

    assert intent.route is Route.QUESTION


@pytest.mark.parametrize(
    ("text", "route"),
    [
        (f"{STORY * 55} Anyway, please cancel LM-4 and refund me.", Route.REFUND_REQUEST),
        (f"Where is LM-4? {STORY * 55}", Route.ORDER_STATUS),
        (f"{STORY * 25} Do you ship to Norway? {STORY * 25}", Route.QUESTION),
        (" ".join(words(STORY * 55)) + " so where is my parcel", Route.ORDER_STATUS),
        ("Hi all,\n\nHope you're well!\nHas LM-4 shipped?\n\nThanks,\nJo", Route.ORDER_STATUS),
    ],
    ids=["at the end", "at the start", "in the middle", "unpunctuated", "in a letter"],
)
async def test_the_request_is_found_within_a_long_message(intent_of, text, route):
    assert (await intent_of(text)).route is route


@pytest.mark.parametrize(
    "text",
    [
        "lm 4",
        "the second one",
        "yes please",
        "no thanks",
        "Gift card",
        "Desk lamp (brass, tall)",
        "LM-4: Chimney sweep, Gift card",
        "7 Quarry Lane, Tucson, AZ 85701, USA",
        "Manager's chair (black) and Human anatomy poster",
        "do you ship to Peru",
    ],
)
async def test_whatever_follows_its_question_goes_back_to_refunds(intent_of, text):
    assert (await intent_of(text, which_order())).route is Route.REFUND_REQUEST


async def test_ok_does_not_accept_a_quote_once_the_talk_has_moved_on(intent_of):
    since = agent_said("We ship to Peru.", Outcome.ANSWERED)

    assert (await intent_of("ok", QUOTED, since)).route is Route.SMALLTALK


@pytest.mark.parametrize("text", ["LM-4", "#1001", "#W2611340", "a-7", "lm 15"])
async def test_a_bare_reference_asks_for_its_status(intent_of, text):
    assert (await intent_of(text)).route is Route.ORDER_STATUS


@pytest.mark.parametrize(
    "text", ["and LM-5?", "what about the other one?", "I meant the other one"]
)
async def test_an_elliptical_follow_up_asks_for_another_status(intent_of, text):
    told = agent_said("LM-4 has shipped.", Outcome.ORDER_STATUS, Focus(order_ids=("LM-4",)))

    assert (await intent_of(text, told)).route is Route.ORDER_STATUS


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("can I still return the wetsuit", Route.REFUND_REQUEST),
        ("everything except the rug", Route.REFUND_REQUEST),
        ("my vase turned up in bits", Route.REFUND_REQUEST),
        ("do you have the wetsuit in a large", Route.REFUND_REQUEST),
        ("Do you ship to Peru? Also, please swap my wetsuit for a large.", Route.REFUND_REQUEST),
        ("Where is LM-4? And cancel LM-5.", Route.REFUND_REQUEST),
        ("the toaster started smoking, I want a refund", Route.HUMAN),
        ("do you deliver to 90210", Route.QUESTION),
        ("has my refund gone through", Route.REFUND_STATUS),
        ("what have I ordered", Route.ORDER_STATUS),
        ("when does my plan renew", Route.ORDER_STATUS),
        ("what is your policy on damaged items", Route.QUESTION),
        ("is it damage resistant", Route.QUESTION),
        ("file manager", Route.QUESTION),
        ("account manager settings", Route.QUESTION),
        ("my password is not working", Route.QUESTION),
    ],
)
async def test_everyday_questions_take_their_route(intent_of, text, route):
    assert (await intent_of(text)).route is route


async def test_a_fragment_after_a_request_goes_back_to_refunds(intent_of):
    opened = agent_said("Requested.", Outcome.REFUND_PENDING, Focus(order_ids=("LM-4",)))

    for text in ("and the mug too", "and LM-5", "no", "I meant the jug", "not the rug"):
        assert (await intent_of(text, opened)).route is Route.REFUND_REQUEST, text
    assert (await intent_of("thanks, you too", opened)).route is Route.SMALLTALK


async def test_a_message_is_described_beside_its_route(intent_of):
    calm = await intent_of("Do you ship to Peru?")
    cross = await intent_of("Third time asking, I'm fed up: why can't I log in?!")
    hurried = await intent_of("Urgent, I need my parcel today")
    tangled = await intent_of(
        "If I merge two accounts and change currency, what happens to the credit and the invoices?"
    )

    assert (calm.topic, calm.urgency, calm.sentiment) == ("delivery", "normal", "neutral")
    assert (cross.topic, cross.sentiment, hurried.urgency) == ("account", "negative", "high")
    assert calm.frustration < 0.5 < cross.frustration
    assert calm.complexity < 0.5 < tangled.complexity
