"""The pause, the daily cap and the hold after a restore."""

import asyncio

from countersign_contracts.refunds import PayoutControlsChanged, RefundSettled
from countersign_contracts.team import AttentionRequested
from tests.support.shop import approve, booking, command_for, payouts, request_refund, start_refunds


async def set_controls(harness, revision, paused=False, **caps):
    await harness.publish(PayoutControlsChanged(paused=paused, daily_caps=caps, revision=revision))
    await harness.settled()


async def test_a_paused_payout_resumes_by_itself_and_older_controls_are_ignored(harness):
    await start_refunds(harness, booking())
    await set_controls(harness, 2, paused=True)
    await set_controls(harness, 1)

    await harness.publish(command_for(await request_refund(harness)))

    assert "paused" in (await harness.event(RefundSettled, status="held")).detail
    await set_controls(harness, 3)
    assert (await harness.event(RefundSettled, status="to_send")).revision == 2


async def test_racing_payouts_fill_the_cap_exactly_and_the_rest_go_the_next_day(harness):
    ids = [f"BK-{n}" for n in range(1, 7)]
    refunds = await start_refunds(harness, *(booking(id, "10.00") for id in ids))
    await start_refunds(harness)
    await set_controls(harness, 1, USD=3000)
    requests = [await request_refund(harness, f"Cancel {id}") for id in ids]

    await asyncio.gather(*(harness.publish(command_for(request)) for request in requests))
    await harness.settled()

    assert sorted(p["status"] for p in await payouts(refunds)) == ["held"] * 3 + ["to_send"] * 3
    await harness.sql("refunds", "UPDATE payouts SET released_at = released_at - interval '25h'")
    await start_refunds(harness)
    for request in requests:
        await harness.event(RefundSettled, approval_id=request.approval_id, status="to_send")


async def test_a_payout_above_the_whole_cap_and_a_gift_card_share_reach_a_person(harness):
    payments = [{"method": "gift_card", "amount": "25.00"}, {"method": "card", "amount": "35.00"}]
    await start_refunds(harness, booking(price="60.00", payments=payments))
    await set_controls(harness, 1, USD=5000)

    await harness.publish(command_for(await request_refund(harness)))

    assert "$50.00" in (await harness.event(AttentionRequested, reason="payout_over_cap")).note
    await set_controls(harness, 2, USD=6000)
    assert "$25.00" in (await harness.event(RefundSettled, status="to_send")).detail


async def test_after_a_restore_payouts_wait_for_reconciliation_whatever_an_admin_says(harness):
    refunds = await start_refunds(harness, booking())
    await refunds.internal.post("/payouts/restored")
    await set_controls(harness, 1, paused=False)

    assert "restored" in (await approve(harness, await request_refund(harness))).detail

    assert (await refunds.internal.post("/payouts/reconcile")).json()["held_after_restore"]
    await refunds.internal.post("/payouts/reconcile", params={"checked": True})
    await harness.event(RefundSettled, status="to_send")
