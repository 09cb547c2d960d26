"""Payouts through the real SDK, against a stand-in that keeps its own record."""

import pytest

from countersign_contracts.conversation import Route
from countersign_contracts.refunds import ApprovalSuperseded, RefundSettled
from countersign_contracts.team import AttentionRequested
from countersign_gateway.conversations.notice_wording import payout_notice
from tests.support.shop import (
    ADA,
    booking,
    command_for,
    delivered,
    import_orders,
    line,
    payouts,
    report,
    request_refund,
    say,
    start_refunds,
)
from tests.support.stripe_stand_in import KEY, StripeStandIn, paid_by_card
from tests.support.waiting import eventually


@pytest.fixture
async def stripe():
    async with StripeStandIn().running() as stand_in:
        stand_in.charged["pi_1"] = 12000
        yield stand_in


async def approve(harness, text="Cancel BK-7", **changes):
    request = await request_refund(harness, text)
    await harness.publish(command_for(request, **changes))
    return request


async def reaches(harness, request, status):
    return await harness.event(RefundSettled, approval_id=request.approval_id, status=status)


async def statuses(harness):
    await harness.settled()
    events = {event.revision: event.status for event in await harness.events(RefundSettled)}
    return [events[revision] for revision in sorted(events)]


async def reconcile(refunds):
    return (await refunds.internal.post("/payouts/reconcile")).raise_for_status().json()


async def test_a_lost_answer_pays_once_across_a_restart_and_key_expiry(stripe, harness):
    order = paid_by_card(lines=[line("Oven cleaning", "60.00"), line("Window washing", "60.00")])
    refunds = await start_refunds(harness, order, **stripe.settings)
    stripe.next_fault = "silent after acting"
    first = await approve(harness, "Cancel the oven cleaning", amount_minor=3000)
    await eventually(lambda: stripe.refunds)
    await refunds.stop()
    stripe.expire_keys()
    stripe.unserved = {"refunds"}
    await harness.sql("refunds", "UPDATE deliveries SET leased_until = now()")

    await start_refunds(harness, **stripe.settings)
    await harness.event(AttentionRequested, reason="payout_stuck")
    stripe.unserved = set()

    assert not (await reaches(harness, first, "succeeded")).by_hand_minor
    assert stripe.keys_sent == [str(first.approval_id)]
    second = await approve(harness, "Cancel the window washing", amount_minor=3000)
    await reaches(harness, second, "succeeded")
    assert stripe.amounts == [3000, 3000]


@pytest.mark.parametrize("fault", ["500 after acting", "silent after acting"])
async def test_an_unknown_outcome_is_looked_up_by_either_replica(stripe, harness, fault):
    for _ in range(2):
        await start_refunds(harness, paid_by_card(), stripe_timeout_seconds=1, **stripe.settings)
    stripe.next_fault = fault

    await reaches(harness, await approve(harness), "succeeded")

    assert (stripe.amounts, len(stripe.keys_sent)) == ([12000], 1)


async def test_a_replayed_500_reaches_a_person_and_is_paid_once_the_key_expires(stripe, harness):
    await start_refunds(harness, paid_by_card(), **stripe.settings)
    stripe.next_fault = "500 before acting"
    request = await approve(harness)

    assert "500" in (await harness.event(AttentionRequested, reason="payout_stuck")).note
    stripe.expire_keys()

    await reaches(harness, request, "succeeded")
    assert (stripe.amounts, set(stripe.keys_sent)) == ([12000], {str(request.approval_id)})


async def test_a_bad_key_reaches_a_person_and_fails_nothing(stripe, harness):
    stripe.key = "sk_test_another"
    await start_refunds(harness, paid_by_card(), **stripe.settings)
    request = await approve(harness)

    assert "API_KEY" in (await harness.event(AttentionRequested, reason="payout_stuck")).note
    stripe.key = KEY

    await reaches(harness, request, "succeeded")
    assert stripe.amounts == [12000]


async def test_a_webhook_before_and_after_the_answer_books_one_refund(stripe, harness):
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    stripe.next_fault = "silent after acting"
    await approve(harness, amount_minor=100)
    (refund,) = await eventually(lambda: stripe.refunds)

    for kind in ("refund.created", "refund.updated"):
        (await stripe.notify(refunds, kind, refund)).raise_for_status()
    await reconcile(refunds)

    assert await statuses(harness) == ["submitted", "succeeded"]
    assert not await harness.sql("refunds", "SELECT * FROM outside_refunds")


async def test_a_late_failure_is_final_and_releases_the_request(stripe, harness):
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    await reaches(harness, await approve(harness), "succeeded")
    failed = stripe.refunds[0] | {"status": "failed", "failure_reason": "lost_or_stolen_card"}

    forged = await stripe.notify(refunds, "refund.failed", failed, secret="whsec_other")
    replayed = await stripe.notify(refunds, "refund.failed", failed, age=600)
    huge = await stripe.notify(refunds, "refund.failed", failed | {"padding": "x" * 270_000})
    assert [answer.status_code for answer in (forged, replayed, huge)] == [400, 400, 413]
    assert (await payouts(refunds))[0]["status"] == "succeeded"
    await stripe.notify(refunds, "refund.failed", failed)
    await stripe.notify(refunds, "refund.updated", stripe.refunds[0])

    assert await statuses(harness) == ["submitted", "succeeded", "failed"]
    assert "stolen" in (await harness.event(AttentionRequested, reason="payout_failed")).note
    assert (await request_refund(harness)).amount_minor == 12000
    assert len(stripe.keys_sent) == 1


async def test_pending_stays_reserved_until_reconciliation_sees_it_end(stripe, harness):
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    stripe.new_refunds = {"status": "pending", "pending_reason": "insufficient_funds"}
    stripe.unserved = {"disputes"}

    pending = await reaches(harness, await approve(harness), "pending")

    assert "insufficient_funds" in pending.detail
    assert (await say(harness, "Cancel BK-7")).outcome == "refund_status"
    for status in ("succeeded", "failed"):
        stripe.refunds[0]["status"] = status
        assert (await reconcile(refunds))["problems"] == ["Listing disputes: Stripe answered 404."]
    assert await statuses(harness) == ["submitted", "pending", "succeeded", "failed"]


async def test_a_chargeback_stops_the_refund_until_it_is_won(stripe, harness):
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    request = await request_refund(harness)
    dispute = stripe.dispute("pi_1")

    await harness.publish(command_for(request))

    assert "disputed" in (await harness.event(ApprovalSuperseded)).what_changed
    assert not stripe.keys_sent
    assert (await say(harness, "Cancel BK-7")).outcome == "handoff"
    await stripe.notify(refunds, "charge.dispute.closed", dispute | {"status": "won"})
    await stripe.notify(refunds, "charge.dispute.created", dispute)
    assert (await request_refund(harness)).amount_minor == 12000


async def test_dashboard_refunds_count_when_asking_and_again_when_paying(stripe, harness):
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    stripe.page_size = 1
    for reference in ("pi_1", "pi_1", "pi_of_no_order"):
        stripe.refund(reference, 1000)
    await reconcile(refunds)
    request = await request_refund(harness)
    stripe.refund("pi_1", 7000)

    await harness.publish(command_for(request))

    assert request.amount_minor == 10000
    assert "$30.00" in (await reaches(harness, request, "failed")).detail
    assert "$30.00" in (await harness.event(ApprovalSuperseded)).replacement
    assert not stripe.keys_sent


async def test_what_stripe_cannot_take_goes_to_a_person(stripe, harness):
    payments = [
        {"method": "gift_card", "amount": "25.00"},
        {"method": "card", "amount": "35.00", "reference": "ch_1"},
    ]
    orders = booking(price="60.00", payments=payments), booking("BK-8"), paid_by_card("BK-9")
    stripe.charged = {"ch_1": 3500}
    await start_refunds(harness, *orders, **stripe.settings)

    split = await reaches(harness, await approve(harness), "to_send")
    unreferenced = await reaches(harness, await approve(harness, "Cancel BK-8"), "to_send")
    unknown = await reaches(harness, await approve(harness, "Cancel BK-9"), "failed")

    assert stripe.amounts == [3500]
    assert (split.by_hand_minor, unreferenced.by_hand_minor) == (2500, 12000)
    assert "resource_missing" in unknown.detail
    assert payout_notice(split) is None
    assert "$35.00 has been paid to your card" in payout_notice(await report(harness, split)).text


async def test_stripe_gets_each_currency_in_its_own_unit(stripe, harness):
    sent = {"JPY": "succeeded", "ISK": "succeeded", "UGX": "to_send"}
    stripe.currencies = {f"pi_{code}": code.lower() for code in sent}
    stripe.charged = {"pi_JPY": 60000, "pi_ISK": 6000000, "pi_UGX": 60000}
    orders = [paid_by_card(f"{code}-1", "60000", f"pi_{code}", currency=code) for code in sent]
    await start_refunds(harness, *orders, **stripe.settings)

    for code, status in sent.items():
        await reaches(harness, await approve(harness, f"Cancel {code}-1", amount_minor=500), status)

    assert stripe.amounts == [500, 50000]


async def test_nothing_is_sent_in_a_currency_that_was_not_charged(stripe, harness):
    stripe.currencies["pi_1"] = "jpy"
    await start_refunds(harness, paid_by_card(), **stripe.settings)

    failed = await reaches(harness, await approve(harness), "failed")

    assert "in USD, but Stripe charged JPY" in failed.detail
    assert not stripe.keys_sent


async def test_an_inquiry_is_no_chargeback_until_it_becomes_one(stripe, harness):
    order = paid_by_card(lines=[line("Oven cleaning", "60.00"), line("Window washing", "60.00")])
    refunds = await start_refunds(harness, order, **stripe.settings)
    inquiry = stripe.dispute("pi_1", "warning_needs_response")

    await reaches(harness, await approve(harness, "Cancel the oven cleaning"), "succeeded")

    chargeback = inquiry | {"status": "needs_response", "is_charge_refundable": False}
    await stripe.notify(refunds, "charge.dispute.updated", chargeback)
    await stripe.notify(refunds, "charge.dispute.created", inquiry)
    assert (await say(harness, "Cancel the window washing")).outcome == "handoff"


async def test_a_refund_that_the_bank_returns_is_unsent_again_but_not_on_stale_news(
    stripe, harness
):
    stripe.methods["pi_1"] = "konbini"
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    await reaches(harness, await approve(harness), "succeeded")
    (refund,) = stripe.refunds

    await stripe.notify(refunds, "refund.created", refund | {"status": "requires_action"})
    assert await statuses(harness) == ["submitted", "succeeded"]
    refund["status"] = "requires_action"
    await stripe.notify(refunds, "refund.updated", refund)

    assert refund["instructions_email"] == ADA
    assert await statuses(harness) == ["submitted", "succeeded", "pending"]
    assert refund["id"] in (await harness.event(AttentionRequested, reason="payout_pending")).note
    assert "not yet sent" in (await say(harness, "BK-7?", Route.REFUND_STATUS)).text


async def test_a_refund_that_stays_pending_gets_one_ticket(stripe, harness):
    refunds = await start_refunds(harness, paid_by_card(), **stripe.settings)
    stripe.new_refunds = {"status": "pending", "pending_reason": "processing"}
    await reaches(harness, await approve(harness), "pending")
    await reconcile(refunds)
    await harness.settled()
    assert not await harness.events(AttentionRequested)

    await harness.sql("refunds", "UPDATE payouts SET released_at = now() - interval '25h'")
    for _ in range(2):
        await reconcile(refunds)
    await harness.settled()

    assert [task.reason for task in await harness.events(AttentionRequested)] == ["payout_pending"]


@pytest.mark.parametrize("reconciled_first", [True, False])
async def test_a_refund_that_a_restore_forgot_is_paid_and_counted_once(
    stripe, harness, reconciled_first
):
    paid = [{"method": "card", "amount": "100.00", "reference": "pi_1"}]
    order = delivered("A-1", line("Lamp", "40.00"), line("Rug", "60.00"), payments=paid)
    refunds = await start_refunds(harness, order, **stripe.settings)
    lamp = await request_refund(harness, "Return the lamp")
    stripe.refund("pi_1", 4000, metadata={"approval_id": str(lamp.approval_id)})

    if reconciled_first:
        await reconcile(refunds)
    await harness.publish(command_for(lamp))
    if not reconciled_first:
        await reaches(harness, lamp, "succeeded")
    await reconcile(refunds)

    await reaches(harness, await approve(harness, "Return the rug"), "succeeded")
    assert stripe.amounts == [4000, 6000]


@pytest.mark.parametrize(
    ("record", "told"),
    [
        ({"refunds": [{"id": "re_1", "amount": "120"}]}, "refund $120.00"),
        ({"refunds": [{"id": "7", "amount": "120"}]}, "person"),
        ({"refunded_in_all": "120"}, "person"),
    ],
)
async def test_a_failed_refund_that_the_shop_still_shows_is_not_called_paid(
    stripe, harness, record, told
):
    order = paid_by_card()
    refunds = await start_refunds(harness, order, **stripe.settings)
    await reaches(harness, await approve(harness), "succeeded")
    await stripe.notify(refunds, "refund.failed", stripe.refunds[0] | {"status": "failed"})

    await import_orders(refunds, order | record)

    reply = await say(harness, "Cancel BK-7")
    assert reply.outcome != "refund_declined" and told in reply.text


async def test_a_gift_cards_share_is_allowed_for_once_after_the_cards_part_fails(stripe, harness):
    card = {"method": "card", "amount": "35.00", "reference": "pi_1"}
    order = booking(price="60.00", payments=[card, {"method": "gift_card", "amount": "25.00"}])
    refunds = await start_refunds(harness, order, **stripe.settings)
    await report(harness, await reaches(harness, await approve(harness), "to_send"))
    await stripe.notify(refunds, "refund.failed", stripe.refunds[0] | {"status": "failed"})

    await import_orders(refunds, order | {"refunded_in_all": "25"})

    assert (await request_refund(harness)).amount_minor == 3500
