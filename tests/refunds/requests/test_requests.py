"""From a classified message to a payout, on real NATS and Postgres."""

import asyncio
from datetime import timedelta
from uuid import uuid4

from countersign_contracts.base import now
from countersign_contracts.clauses import Act
from countersign_contracts.conversation import Route
from countersign_contracts.refunds import ApprovalDecided, ApprovalRequested, RefundSettled
from countersign_contracts.team import AttentionRequested
from tests.support.shop import (
    BEN,
    approve,
    booking,
    classified,
    command_for,
    delivered,
    import_orders,
    line,
    payouts,
    report,
    request_refund,
    say,
    start_approvals,
    start_refunds,
)


async def rejected(harness, request):
    await harness.publish(ApprovalDecided(**request.model_dump(), status="rejected"))
    await harness.settled()


async def test_a_request_carries_its_rule_breakdown_version_and_role(harness):
    refunds = await start_refunds(harness, booking(price="1000.02", hours=30))

    request = await request_refund(harness)

    assert (request.amount_minor, request.required_role) == (50001, "lead")
    assert "50%" in request.rule
    assert [row.amount_minor for row in request.breakdown] == [100002, -50001]
    assert request.policy_version == (await refunds.internal.get("/policy")).json()["version"]


async def test_racing_requests_on_two_replicas_open_one_approval(harness):
    await start_refunds(harness, booking())
    await start_refunds(harness)

    replies = await asyncio.gather(*(say(harness, "Cancel BK-7") for _ in range(6)))

    assert sorted(reply.outcome for reply in replies) == ["refund_pending"] + ["refund_status"] * 5
    assert len(await harness.events(ApprovalRequested)) == 1


async def test_a_replayed_turn_opens_nothing_after_a_rejection_but_a_new_one_does(harness):
    await start_refunds(harness, booking())
    first, repeat = classified("Cancel BK-7"), classified("I said cancel BK-7")
    for event in (first, repeat):
        await harness.publish(event)
        await harness.settled()
    await rejected(harness, await harness.event(ApprovalRequested))

    for event in (first, repeat):
        await harness.publish(event)
    await harness.settled()

    assert len(await harness.events(ApprovalRequested)) == 1
    assert (await request_refund(harness)).amount_minor == 12000


async def test_each_decision_reaches_its_own_request_once_across_a_restart(harness):
    orders = booking("BK-7", "10.00"), booking("BK-8", "90.00")
    refunds, talk = await start_refunds(harness, *orders), uuid4()
    small = await request_refund(harness, "Cancel BK-7", conversation_id=talk)
    large = await request_refund(harness, "Cancel BK-8", conversation_id=talk)

    for _ in range(3):
        await harness.publish(command_for(small))
        await rejected(harness, large)
        await refunds.stop()
        refunds = await start_refunds(harness)

    assert [(p["order_id"], p["amount_minor"]) for p in await payouts(refunds)] == [("BK-7", 1000)]
    assert len({event.id for event in await harness.events(RefundSettled)}) == 1
    assert not await harness.events(AttentionRequested)


async def test_importing_again_undoes_neither_a_refund_nor_a_cancellation(harness):
    refunds = await start_refunds(harness, booking())
    request = await request_refund(harness)
    await approve(harness, request, amount_minor=5000)
    await report(harness, request)

    await import_orders(refunds, booking(hours=200))

    assert (await say(harness, "Refund BK-7")).outcome == "refund_declined"
    assert "is cancelled" in (await say(harness, "BK-7?", Route.ORDER_STATUS)).text


async def test_eligibility_is_fixed_when_the_customer_asks(harness):
    await start_refunds(harness, booking(hours=47))

    request = await request_refund(harness, asked_at=now() - timedelta(hours=2))

    assert (await approve(harness, request)).amount_minor == 12000


async def test_a_request_straight_after_a_withdrawal_waits_for_it_to_settle(harness):
    await start_refunds(harness, delivered("A-1", line("Vase", "30.00")))
    first = await request_refund(harness, "Return A-1")
    await harness.publish(classified("Forget the refund for A-1", act=Act.WITHDRAW))
    await harness.settled()
    again = asyncio.create_task(request_refund(harness, "Do return A-1 after all"))

    await start_approvals(harness)

    assert (await again).approval_id != first.approval_id


async def test_someone_elses_order_reads_exactly_like_a_missing_one(harness):
    await start_refunds(harness, booking("BK-7"), booking("BK-8", customer_email=BEN))

    for route in (Route.ORDER_STATUS, Route.REFUND_REQUEST, Route.REFUND_STATUS):
        theirs, missing = [await say(harness, f"About {id}", route) for id in ("BK-8", "BK-9")]

        assert theirs.outcome == "order_not_found"
        assert theirs.model_dump_json().replace("BK-8", "BK-9") == missing.model_dump_json()


async def test_an_old_order_is_found_by_reference_among_hundreds(harness):
    old = booking("BK-7", placed_at="2020-01-01T00:00:00Z")
    await start_refunds(harness, old, *(booking(f"N-{n}") for n in range(250)))

    assert (await request_refund(harness, "cancel bk 7")).order_id == "BK-7"


async def test_one_bad_order_imports_none(harness):
    refunds = await start_refunds(harness)
    good = [booking(f"N-{n}") for n in range(1500)]

    response = await import_orders(refunds, *good, booking(price="1.005"))

    assert "line 1501: lines.0.unit_price" in response.json()["detail"]
    assert (await say(harness, "N-1", Route.ORDER_STATUS)).outcome == "order_not_found"


async def test_a_turn_that_has_gone_to_a_person_opens_nothing(harness):
    await start_refunds(harness, booking())

    await harness.publish(classified("Cancel BK-7", expires_at=now()))
    await harness.settled()

    assert not await harness.events(ApprovalRequested)
