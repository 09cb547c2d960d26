"""What anyone could have sent only gets proposals, and a button does exactly what one said."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.refunds.dialogue.orders import OVEN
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
