"""Plans carried out on real NATS and Postgres, beside the real approvals service."""

import pytest

from countersign_contracts.clauses import Act
from countersign_contracts.conversation import PastMessage, ReplyReady
from countersign_contracts.dispatch import QuestionClassified
from countersign_contracts.refunds import ApprovalDecided, ApprovalRequested, WithdrawalRequested
from tests.refunds.dialogue.orders import PRODUCTS
from tests.support.full_shop import import_products, start_full_shop
from tests.support.shop import classified, delivered, line, reviewer, say, start_approvals

ORDER = delivered("A-1", line("Vase", "30.00"), line("Tray", "12.00"))


def after(reply):
    return {"history": [PastMessage(role="agent", text=reply.text, focus=reply.focus)]}


async def test_a_correction_withdraws_and_asks_in_one_turn(harness):
    await start_full_shop(harness, ORDER)
    await start_approvals(harness)
    first = await say(harness, "Return the vase")

    reply = await say(harness, "I meant the tray", act=Act.CORRECT, **after(first))

    assert (reply.outcome, reply.requests[0].amount_minor) == ("refund_pending", 1200)
    assert reply.text.startswith("I've withdrawn")
    assert (
        await harness.event(ApprovalDecided, approval_id=first.approval_id)
    ).status == "withdrawn"


async def test_a_correction_that_comes_too_late_opens_nothing_on_top(harness):
    refunds = await start_full_shop(harness, ORDER)
    approvals = await start_approvals(harness)
    first = await say(harness, "Return the vase")
    await harness.settled()
    # Refunds reads the correction before it hears of the approval.
    await refunds.stop()
    correction = classified("I meant the tray", act=Act.CORRECT, **after(first))
    decided = await approvals.public.post(
        f"/v1/approvals/{first.approval_id}/decision",
        json={"action": "approve"},
        headers=await reviewer(approvals),
    )
    decided.raise_for_status()
    plan = {"open": [{"order_id": "A-1", "terms": {"lines": [{"line_id": "tray#1"}]}}]}
    await harness.publish(
        WithdrawalRequested(approval_id=first.approval_id, turn=correction.turn, sequel=plan)
    )
    await start_full_shop(harness, ORDER)

    reply = (await harness.event(ReplyReady, turn_id=correction.turn.id)).reply

    assert "already approved" in reply.text
    assert len(await harness.events(ApprovalRequested)) == 1


async def test_one_yes_opens_each_request_once_however_often_it_is_delivered(harness):
    await start_full_shop(harness, ORDER, delivered("A-2", line("Rug", "60.00")))
    proposal = await say(harness, "Return A-2 and A-1")
    yes = classified("yes", act=Act.YES, **after(proposal))

    for _ in range(2):
        await harness.publish(yes)
        await harness.settled()

    opened = await harness.events(ApprovalRequested)
    assert sorted(each.amount_minor for each in opened) == [4200, 6000]
    reply = (await harness.event(ReplyReady, turn_id=yes.turn.id)).reply
    assert {each.approval_id for each in reply.requests} == {each.approval_id for each in opened}


@pytest.fixture
async def shop(harness):
    await import_products(await start_full_shop(harness), *PRODUCTS)


async def test_stock_and_prices_come_from_the_catalog(harness, shop):
    for question, answer in {
        "Do you have the wool jumper in large grey?": "(L, grey) is in stock, at $55.00.",
        "How much are your floor fans?": "• chrome: $40.00\n• matt black: $45.00",
        "Is the jumper available in small?": "(S, green) is out of stock. These are in stock:",
        "Do you sell the jumper in purple?": "we don't have Wool jumper with those options",
    }.items():
        reply = await say(harness, question, act=Act.STOCK)
        assert reply.outcome == "answered" and answer in reply.text

    follow_up = await say(harness, "And in red?", act=Act.STOCK, **after(reply))
    assert "(M, red) is in stock" in follow_up.text


async def test_what_the_catalog_cannot_answer_goes_to_the_help_center(harness, shop):
    questions = ["How much is the warranty for the tent?", "Do you sell kayaks?", "How much?"]

    for question in questions:
        await harness.publish(classified(question, act=Act.STOCK))
    await harness.settled()

    assert {each.question for each in await harness.events(QuestionClassified)} == set(questions)
