"""What anyone could have sent only gets proposals, and a button does exactly what one said."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.refunds.dialogue.orders import OVEN, WINTER
from tests.support.full_shop import FULL_POLICY
from tests.support.shop import POLICY

SCARF = "Please return the scarf"


@pytest.mark.parametrize(
    ("text", "requests"),
    [
        (SCARF, ["refund W-31 Scarf"]),
        ("How much would I get back for the scarf?", ["refund W-31 Scarf"]),
        ("Return the scarf and cancel D-34", ["refund W-31 Scarf", "refund D-34 Monitor stand"]),
        ("Cancel my coffee club", ["subscription_cancel M-36"]),
        ("Bitte den Scarf aus W-31 zurückgeben und erstatten", ["refund W-31 Scarf"]),
    ],
)
async def test_no_words_open_a_request_and_the_button_does(talk, text, requests):
    talk.proven = False
    await talk.say(text)
    for _ in range(3):
        assert talk.reply.focus.proposal
        assert await talk.say(talk.labels[0]) == "needs_confirmation"
    assert talk.opened == []

    talk.confirm(talk.reply)

    assert talk.opened == requests


@pytest.mark.parametrize(
    ("first", "then", "requests"),
    [
        (SCARF, "never mind", []),
        (SCARF, "Sorry, I meant the jumper", ["refund W-31 jumper-M-green"]),
        ("Return everything in W-31", "Wait, I'll keep the scarf", ["refund W-31 jumper-M-green"]),
    ],
)
async def test_a_withdrawal_waits_for_the_button_too(talk, first, then, requests):
    before = await talk.ask_for(first)
    talk.proven = False

    assert await talk.ask_for(then) == before
    talk.confirm(talk.reply)

    assert talk.opened == requests


async def test_two_buttons_for_the_same_thing_open_it_once(everyday):
    everyday.proven = False
    await everyday.say("Return one mug")
    proposing = everyday.reply

    outcomes = [everyday.confirm(proposing), everyday.confirm(proposing)]

    assert outcomes == ["refund_pending", "refund_status"]
    assert len(everyday.waiting) == 1


async def test_what_has_changed_since_it_was_proposed_is_proposed_again(talk_about):
    talk = talk_about(OVEN, policy=POLICY)
    talk.proven = False
    await talk.say("Cancel BK-7")
    assert "$120.00" in talk.reply.focus.proposal
    talk.account = replace(talk.account, at=talk.account.at + timedelta(hours=60))

    assert talk.confirm(talk.reply) == "needs_confirmation"
    assert talk.opened == []
    assert talk.reply.text == talk.reply.focus.proposal
    assert "$60.00" in talk.reply.text

    talk.confirm(talk.reply)
    assert [request.amount_minor for request in talk.waiting] == [6000]


@pytest.mark.parametrize(
    ("subject", "text", "requests"),
    [
        (
            "Return for order W-31",
            "Hi,\n\nI would like to return the scarf.",
            ["refund W-31 Scarf"],
        ),
        (
            "Refund W-31",
            "Please exchange the jumper for a large.",
            ["exchange W-31 jumper-L-green"],
        ),
        ("Return W-31", "Nothing fits, sorry.", ["refund W-31 jumper-M-green Scarf"]),
        ("Refund for order W-31", SCARF, ["refund W-31 Scarf"]),
        ("Return request: order #W-31", SCARF, ["refund W-31 Scarf"]),
        ("Cancel D-34", SCARF, ["refund W-31 Scarf", "refund D-34 Monitor stand"]),
    ],
)
async def test_a_subject_asks_for_no_more_of_an_order_than_its_text(talk, subject, text, requests):
    talk.proven = False
    await talk.say(f"{subject}\n\n{text}")

    talk.confirm(talk.reply)

    assert talk.opened == requests


async def test_a_mail_that_is_only_the_photo_lets_a_claim_go_on(talk_about):
    talk = talk_about(
        WINTER, policy=FULL_POLICY.replace("[claims]", "[claims]\nphoto_required=true")
    )
    talk.proven = False
    assert await talk.say("The scarf arrived torn. Please refund it") == "needs_details"

    talk.photos = 1
    await talk.say("Sent a photo.")
    talk.confirm(talk.reply)

    assert talk.opened == ["refund W-31 Scarf damaged"]
