"""What the real model and the rules make of messages together."""

from pathlib import Path

import pytest

from countersign_classifier.routing.decision import Context, Thresholds, decide
from countersign_classifier.routing.labels import LABELS_OF_ROUTE, Label
from countersign_classifier.routing.local_model.examples import SHIPPED, read_examples
from countersign_classifier.routing.normalizing import neutral, words
from countersign_contracts.conversation import Focus, Outcome, RefundAct, Route
from tests.classifier.turns import QUOTED, REQUEST, agent_said, turn, which_order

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


def does(intent, act):
    return intent.route is Route.REFUND_REQUEST and intent.act is act


def test_no_held_out_message_is_among_the_examples():
    learnt = {tuple(words(neutral(example.text))) for example in read_examples(SHIPPED)}

    assert [text for _, text in HELD_OUT if tuple(words(neutral(text))) in learnt] == []


async def test_nine_in_ten_held_out_messages_take_the_right_route(intent_of):
    wrong = [
        text
        for label, text in HELD_OUT
        if label not in LABELS_OF_ROUTE[(await intent_of(text)).route]
    ]

    print(f"{len(HELD_OUT) - len(wrong)} of {len(HELD_OUT)} held-out messages")
    assert len(wrong) <= len(HELD_OUT) / 10, wrong


@pytest.mark.parametrize(
    ("label", "act"),
    [(Label.REFUND_REQUEST, RefundAct.REQUEST), (Label.REFUND_WITHDRAW, RefundAct.WITHDRAW)],
)
async def test_only_held_out_messages_that_ask_for_it_open_or_withdraw(intent_of, label, act):
    acting = {example for example in HELD_OUT if does(await intent_of(example.text), act)}
    asking = {example for example in HELD_OUT if example.label is label}

    assert acting <= asking
    assert len(acting) >= 0.75 * len(asking)


async def test_talking_about_a_refund_does_not_open_one(intent_of):
    texts = [
        "I don't want a refund for LM-4",
        "Do not cancel LM-4",
        "Should I cancel LM-4?",
        "My friend got a refund from you last year",
        "I want to change the address on order 1001",
        "Please change LM-4 to Tuesday",
        "I want to exchange the jacket for a larger one",
        f"I was going to ask you to cancel LM-4. {STORY * 3} But in the end we will keep it.",
    ]

    assert [text for text in texts if does(await intent_of(text), RefundAct.REQUEST)] == []


async def test_a_return_in_another_language_is_not_answered_with_the_order_s_status(intent_of):
    texts = ["Я хочу повернути LM-4", "Ik wil mijn geld terug voor LM-4", "Bitte LM-4 stornieren"]

    assert {(await intent_of(text)).route for text in texts} == {Route.HUMAN}
    assert (await intent_of("¿Dónde está mi pedido LM-4?")).route is Route.ORDER_STATUS


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Gdzie jest moja paczka?", True),
        ("注文はどこですか", True),
        ("Voglio un rimborso per LM-4", True),
        ("How do I reset my password", False),
        ("Is the crème brûlée torch in stock?", False),
        ("LM-4", False),
    ],
)
async def test_another_language_is_told_from_english(reader, text, foreign):
    assert (await reader.read(text)).foreign is foreign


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
    intent = await intent_of(text)

    assert (intent.route, intent.act) == (route, RefundAct.REQUEST)


@pytest.mark.parametrize(
    "text",
    ["lm 4", "the second one", "the blanket", "two", "all of them", "chimney sweep", "gift card"],
)
async def test_a_short_answer_continues_what_the_agent_asked_about(intent_of, text):
    assert await intent_of(text, which_order()) == REQUEST


@pytest.mark.parametrize("text", ["yes please", "ok go ahead"])
async def test_yes_to_a_quote_makes_the_request(intent_of, text):
    assert await intent_of(text, QUOTED) == REQUEST


@pytest.mark.parametrize("text", ["no thanks", "I guess not", "I think I'll pass"])
async def test_no_to_a_quote_goes_back_to_refunds_but_cannot_open_anything(intent_of, text):
    assert does(await intent_of(text, QUOTED), RefundAct.QUOTE)


@pytest.mark.parametrize("asked", [which_order(), QUOTED], ids=["which order", "a quote"])
async def test_a_new_subject_is_not_taken_for_an_answer(intent_of, asked):
    routes = {
        "do you ship to Peru": Route.QUESTION,
        "get me a person": Route.HUMAN,
        "ok thanks": Route.SMALLTALK,
        "I'll have a think": Route.SMALLTALK,
        "who won the cup?": Route.OUT_OF_SCOPE,
    }

    assert {text: (await intent_of(text, asked)).route for text in routes} == routes
    assert does(await intent_of("never mind, I'll keep it", asked), RefundAct.WITHDRAW)


async def test_a_stray_remark_does_not_accept_a_quote(intent_of):
    texts = [
        "when would I get it",
        "ok but first where is it",
        "purple monkey",
        "that's ridiculous",
    ]

    assert [text for text in texts if does(await intent_of(text, QUOTED), RefundAct.REQUEST)] == []


async def test_ok_does_not_accept_a_quote_once_the_talk_has_moved_on(intent_of):
    since = agent_said("We ship to Peru.", Outcome.ANSWERED)

    assert (await intent_of("ok", QUOTED, since)).route is Route.SMALLTALK


@pytest.mark.parametrize("text", ["LM-4", "#1001", "#W2611340", "a-7", "lm 15"])
async def test_a_bare_reference_asks_for_its_status(intent_of, text):
    assert (await intent_of(text)).route is Route.ORDER_STATUS


@pytest.mark.parametrize("text", ["and LM-5?", "what about the other one?"])
async def test_an_elliptical_follow_up_asks_for_another_status(intent_of, text):
    told = agent_said("LM-4 has shipped.", Outcome.ORDER_STATUS, Focus(order_ids=("LM-4",)))

    assert (await intent_of(text, told)).route is Route.ORDER_STATUS


@pytest.mark.parametrize(
    "text",
    [
        "I'd like to return the espresso machine and the wall clock from order #W123",
        "please cancel order LM-4, I no longer need it",
        "send back two of the mugs",
        "send back everything except the rug",
    ],
)
async def test_a_return_is_a_request_whatever_it_names(intent_of, text):
    assert does(await intent_of(text), RefundAct.REQUEST)


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("can I still return the wetsuit", Route.REFUND_REQUEST),
        ("everything except the rug", Route.REFUND_REQUEST),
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


async def test_naming_one_more_item_after_a_refund_requests_it_too(intent_of):
    opened = agent_said("Requested.", Outcome.REFUND_PENDING, Focus(order_ids=("LM-4",)))

    assert does(await intent_of("and the mug too", opened), RefundAct.REQUEST)
    assert does(await intent_of("and the mug?", opened), RefundAct.QUOTE)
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
