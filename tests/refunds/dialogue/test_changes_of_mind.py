"""Corrections and withdrawals, before a request is opened and after."""

import pytest

from tests.support.shop import booking

SCARF, LARGE = "Please return the scarf", "Exchange the jumper for a large"
TWO = "Return the scarf and cancel D-34"


@pytest.mark.parametrize(
    "text",
    [
        "never mind",
        "Actually I'll keep it after all",
        "On second thoughts, forget that",
        "Please don't return the scarf",
        "My sister wants it, so no need for the return",
        "Bitte ziehen Sie meine Anfrage zurück",
        "Doch nicht, ich behalte ihn",
    ],
)
async def test_a_change_of_mind_leaves_nothing_waiting(talk, text):
    assert await talk.ask_for(SCARF, text) == []
    assert talk.reply.outcome == "refund_withdrawn"


@pytest.mark.parametrize(
    ("texts", "requests"),
    [
        ([SCARF, "Sorry, I meant the jumper"], ["refund W-31 jumper-M-green"]),
        ([SCARF, "not the scarf, the chrome fan"], ["refund F-32 fan-chrome"]),
        ([SCARF, "and the jumper too"], ["refund W-31 Scarf", "refund W-31 jumper-M-green"]),
        ([SCARF, "Actually I'd like store credit for it"], ["refund W-31 Scarf store_credit"]),
        ([SCARF, "can I have store credit instead?"], ["refund W-31 Scarf store_credit"]),
        ([LARGE, "Hmm, make that grey"], ["exchange W-31 jumper-L-grey"]),
        ([LARGE, "Actually make that an XL"], ["exchange W-31 jumper-XL-green"]),
        ([LARGE, "Oh, and make it grey"], ["exchange W-31 jumper-L-grey"]),
        ([LARGE, "Actually I'd rather just return it"], ["refund W-31 jumper-M-green"]),
        (
            ["Return the jumper", "Could I exchange it for a red one instead?"],
            ["exchange W-31 jumper-M-red"],
        ),
        (
            ["Return everything in W-31", "Wait, I'll keep the scarf"],
            ["refund W-31 jumper-M-green"],
        ),
        ([SCARF, "Cancel D-34", "never mind"], ["refund W-31 Scarf"]),
        ([SCARF, "Cancel D-34", "I'll keep the scarf after all"], ["refund D-34 Monitor stand"]),
        ([SCARF, "I want to exchange the jumper", "forget it"], ["refund W-31 Scarf"]),
        ([SCARF, "I'll keep the jumper"], ["refund W-31 Scarf"]),
        ([SCARF, "Cancel D-34", "Withdraw my requests", "2"], ["refund W-31 Scarf"]),
    ],
)
async def test_only_what_is_taken_back_changes(talk, texts, requests):
    assert await talk.ask_for(*texts) == requests


@pytest.mark.parametrize("aside", ["Do you ship to Norway?", "Where is T-33?"])
async def test_never_mind_about_something_else_withdraws_nothing(talk, aside):
    for text in (SCARF, aside, "never mind"):
        await talk.say(text)

    assert talk.opened == ["refund W-31 Scarf"]


async def test_a_quantity_is_corrected(everyday):
    await everyday.ask_for("Return two mugs", "Sorry, make that three")

    assert [request.amount_minor for request in everyday.waiting] == [3000]


@pytest.mark.parametrize(
    ("answer", "requests"),
    [
        ("Only the scarf", ["refund W-31 Scarf"]),
        ("Not the scarf", ["refund D-34 Monitor stand"]),
        (
            "Yes, and the jumper too",
            ["refund W-31 Scarf jumper-M-green", "refund D-34 Monitor stand"],
        ),
        ("No, just return the jumper", ["refund W-31 jumper-M-green"]),
        ("Never mind", []),
    ],
)
async def test_a_proposal_can_be_corrected(talk, answer, requests):
    await talk.say(TWO)

    assert await talk.ask_for(answer) == requests


async def test_with_nothing_waiting_there_is_nothing_to_withdraw(talk):
    assert await talk.say("Please withdraw my refund request") == "refund_status"
    assert "no such request" in talk.reply.text


@pytest.mark.parametrize(
    "answer",
    [
        "yes to the first",
        "yes, the scarf",
        "Sure, let me ask my wife first",
        "Yes for the scarf. I'll think about the other",
    ],
)
async def test_half_a_yes_opens_nothing(talk, answer):
    await talk.say(TWO)

    await talk.say(answer)

    assert not talk.waiting


@pytest.mark.parametrize(
    "text",
    [
        "Keep me posted",
        "Can I still withdraw the request later?",
        "If I change my mind can I keep it?",
    ],
)
async def test_what_only_sounds_like_a_change_of_mind_withdraws_nothing_by_itself(talk, text):
    await talk.say(SCARF)

    await talk.say(text)

    assert talk.waiting


@pytest.mark.parametrize(
    "text", ["That's not what I asked for", "my wife loves it so we're good", "finalement non"]
)
async def test_any_doubt_about_a_request_brings_the_offer_to_withdraw_it(talk, text):
    assert await talk.ask_for(SCARF, text) == []


async def test_moving_a_booking_replaces_its_cancellation(talk_about):
    talk = talk_about(booking(hours=200))

    assert await talk.ask_for("Cancel BK-7", "actually just move it a week later") == [
        "reschedule BK-7"
    ]
