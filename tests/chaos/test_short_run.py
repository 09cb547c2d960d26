"""One short run on a small rig. Then each kind of harm is planted in what it left behind."""

import asyncio
from copy import deepcopy
from uuid import uuid4

import pytest

from tests.chaos import checks
from tests.chaos.journeys import KINDS
from tests.chaos.run import Options, run

SHORT = Options(
    refunds=24,
    replicas=1,
    nodes=1,
    gap=2,
    kinds=(
        "provider silent after acting",
        "kill a service",
        "model down",
        "kill Postgres",
        "wipe the broker",
        "freeze a service",
        "drain a service",
        "redeliver everything",
    ),
)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return asyncio.run(run(SHORT, tmp_path_factory.mktemp("chaos"), print))


def test_every_promise_holds_through_the_faults(result):
    assert result.violations == {}
    assert {a["status"] for a in result.evidence.approvals} == {"approved", "rejected", "withdrawn"}


def test_every_kind_of_journey_is_seen_through(result):
    journeys, payouts = result.evidence.journeys, result.evidence.payouts

    assert {journeys[payout["order_id"]].kind for payout in payouts} == set(KINDS)


def first(rows, **fields):
    return next(row for row in rows if fields.items() <= row.items())


def a_double_payment(evidence):
    evidence.provider_refunds.append(evidence.provider_refunds[0] | {"id": "re_again"})


def a_payment_of_a_rejected_request(evidence):
    rejected = first(evidence.approvals, status="rejected")
    evidence.provider_refunds.append(
        {
            "id": "re_planted",
            "payment_intent": evidence.journeys[rejected["order_id"]].reference,
            "amount": rejected["amount_minor"],
            "metadata": {"approval_id": rejected["id"]},
        }
    )


def a_payment_above_the_decision(evidence):
    evidence.provider_refunds[0]["amount"] += 1


def a_payout_row_that_nobody_approved(evidence):
    evidence.payouts.append(evidence.payouts[0] | {"approval_id": str(uuid4())})


def a_payment_that_never_left(evidence):
    evidence.provider_refunds.pop()


def a_payment_that_was_never_booked(evidence):
    first(evidence.payouts, provider="stripe")["status"] = "submitted"


def a_payment_for_goods_that_never_came(evidence):
    evidence.received.pop()


def a_task_that_was_rejected(evidence):
    evidence.done.append(first(evidence.approvals, status="rejected")["id"])


def a_task_listed_again(evidence):
    evidence.done.append(evidence.done[0])


def a_task_that_was_never_listed(evidence):
    evidence.done.pop()


def a_task_that_was_never_booked(evidence):
    first(evidence.payouts, approval_id=evidence.done[0])["status"] = "to_send"


def a_task_that_nobody_was_told_of(evidence):
    evidence.messages.remove(first(evidence.messages, outcome="request_done"))


def goodwill_started_twice(evidence):
    evidence.approvals.append(first(evidence.approvals, reason="goodwill") | {"id": str(uuid4())})


def a_changed_decision(evidence):
    first(evidence.approvals, id=next(iter(evidence.decided)))["approved_minor"] = 1


def a_lost_request(evidence):
    evidence.journeys["BK-1"] = evidence.journeys["BK-10000"]


def a_request_opened_twice(evidence):
    evidence.approvals.append(first(evidence.approvals, status="withdrawn") | {"id": str(uuid4())})


def a_lost_message(evidence):
    evidence.accepted.add(("planted", str(uuid4())))


def a_message_with_no_reply(evidence):
    turn_id = evidence.turns[0]["id"]
    evidence.messages = [
        m for m in evidence.messages if (m["turn_id"], m["role"]) != (turn_id, "agent")
    ]


def a_handoff_with_no_ticket(evidence):
    evidence.turns[0]["outcome"] = "handoff"
    evidence.tickets.clear()


def a_retry_that_became_a_second_turn(evidence):
    evidence.turns.append(evidence.turns[0] | {"id": str(uuid4())})


def a_repeated_notice(evidence):
    evidence.messages.append(first(evidence.messages, outcome="refund_paid") | {"id": str(uuid4())})


def a_repeated_ticket(evidence):
    ticket = {"conversation_id": None, "turn_id": evidence.turns[0]["id"], "reason": "timeout"}
    evidence.tickets += [ticket, ticket]


def a_missing_notice(evidence):
    evidence.messages.remove(first(evidence.messages, outcome="refund_paid"))


def a_false_notice(evidence):
    rejected = first(evidence.approvals, status="rejected")
    paid = first(evidence.messages, outcome="refund_paid")
    evidence.messages.append(paid | {"approval_id": rejected["id"]})


def a_dead_letter(evidence):
    evidence.dead_letters["refunds"] += 1


@pytest.mark.parametrize(
    ("plant", "check"),
    [
        (a_double_payment, checks.paid_twice),
        (a_payment_of_a_rejected_request, checks.paid_without_a_decision),
        (a_payment_above_the_decision, checks.paid_without_a_decision),
        (a_payout_row_that_nobody_approved, checks.paid_without_a_decision),
        (a_payment_that_never_left, checks.payout_missing),
        (a_payment_that_was_never_booked, checks.payout_missing),
        (a_payment_for_goods_that_never_came, checks.paid_before_the_goods_came),
        (a_task_that_was_rejected, checks.task_done_without_a_decision),
        (a_task_listed_again, checks.task_done_twice),
        (a_task_that_was_never_listed, checks.task_missing),
        (a_task_that_was_never_booked, checks.task_missing),
        (a_task_that_nobody_was_told_of, checks.notice_missing_or_false),
        (goodwill_started_twice, checks.request_lost_or_repeated),
        (a_changed_decision, checks.decision_lost_or_changed),
        (a_lost_request, checks.request_lost_or_repeated),
        (a_request_opened_twice, checks.request_lost_or_repeated),
        (a_lost_message, checks.message_unanswered),
        (a_message_with_no_reply, checks.message_unanswered),
        (a_handoff_with_no_ticket, checks.message_unanswered),
        (a_retry_that_became_a_second_turn, checks.message_taken_twice),
        (a_repeated_notice, checks.told_twice),
        (a_repeated_ticket, checks.told_twice),
        (a_missing_notice, checks.notice_missing_or_false),
        (a_false_notice, checks.notice_missing_or_false),
        (a_dead_letter, checks.dead_lettered),
    ],
)
def test_the_checker_catches_planted_harm(result, plant, check):
    evidence = deepcopy(result.evidence)
    assert check.__name__ not in checks.violations(evidence)

    plant(evidence)

    assert check.__name__ in checks.violations(evidence)
