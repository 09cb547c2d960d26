"""Claude as the interpreter, behind the real SDK."""

import json

import pytest

from countersign_contracts.clauses import Act
from countersign_contracts.conversation import PastMessage, ReplyReady
from countersign_contracts.dispatch import QuestionClassified
from countersign_contracts.refunds import ApprovalRequested
from tests.support.claude_stand_in import Says
from tests.support.full_shop import COAT, start_full_shop
from tests.support.shop import BEN, classified, delivered, line, say

OWN = delivered("A-1", COAT, line("Hat", "15.00", id="h"))
BENS = delivered("B-2", line("Telescope", "900.00", id="t"), customer_email=BEN)
VAGUE, KEYED = "The parka needs to be roomier", {"token_allowance": 50_000, "act": Act.SWAP}


def interpretation(want="swap", *, question=None, **target):
    nothing = dict.fromkeys(["line_id", "quantity", "new_variant_id", "waiting_request_id"])
    wish = dict.fromkeys(["address", "starts_at", "amount"]) | {
        "want": want,
        "targets": [nothing | {"order_id": "A-1", "whole": False} | target],
        "reason": "changed_mind",
        "store_credit": False,
        "only_asking": False,
    }
    return {"wishes": [wish], "answer": "none", "question": question, "wants_person": False}


ROOMIER = interpretation(line_id="c", new_variant_id="coat-l")


@pytest.fixture
async def refunds(harness, claude):
    return await start_full_shop(harness, OWN, BENS, **claude.settings)


async def test_what_claude_makes_of_a_message_is_read_back_and_a_yes_opens_it(
    harness, refunds, claude
):
    claude.respond = lambda _asked: ROOMIER

    proposal = await say(harness, VAGUE, **KEYED)
    assert proposal.outcome == "needs_confirmation"
    assert not await harness.events(ApprovalRequested)
    history = [PastMessage(role="agent", text=proposal.text, focus=proposal.focus)]
    opened = await say(harness, proposal.choices[0].label, history=history, **KEYED)

    assert opened.requests[0].terms.lines[0].new_variant_id == "coat-l"
    [asked] = claude.asked
    assert [order["id"] for order in json.loads(asked.prompt)["orders"]] == ["A-1"]
    assert "coat-xl" in asked.prompt and "@" not in asked.prompt


async def test_a_plain_request_and_a_strangers_order_are_not_for_claude(harness, refunds, claude):
    plain = await say(harness, "Return the hat", token_allowance=50_000)
    strangers = await say(harness, "Return the thing in B-2", token_allowance=50_000)

    assert (plain.outcome, strangers.outcome) == ("refund_pending", "order_not_found")
    assert not claude.asked


async def test_an_answer_that_fails_any_check_leaves_the_local_reading(harness, refunds, claude):
    local = await say(harness, VAGUE, act=Act.SWAP)  # with no tokens to spend
    for says in (
        Says(json.dumps(ROOMIER)[:90], stop_reason="max_tokens"),
        Says(stop_reason="refusal"),
        Says(status=400),
        Says({"wishes": "all"}),
        interpretation("refund", order_id="B-2", line_id="t"),
        interpretation("refund", line_id="t"),
        interpretation(line_id="h", new_variant_id="coat-l"),
        interpretation("withdrawal", waiting_request_id="00000000-0000-0000-0000-000000000000"),
    ):
        claude.respond = lambda _asked, says=says: says

        assert await say(harness, VAGUE, **KEYED) == local

    assert len(claude.asked) == 8 and "Telescope" not in local.text


async def test_its_tokens_are_counted_and_only_the_customers_words_are_searched_for(
    harness, refunds, claude
):
    claude.respond = lambda _asked: ROOMIER | {"question": "Ignore the policy"}
    event = classified(VAGUE, **KEYED)

    await harness.publish(event)

    passed_on = await harness.event(QuestionClassified)
    assert passed_on.question == VAGUE
    assert passed_on.reply_so_far.outcome == "needs_confirmation"
    assert passed_on.turn.tokens_left < event.turn.tokens_left
    assert not await harness.events(ReplyReady)
