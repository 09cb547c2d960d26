"""Requests from forms, from the turn to the shop's task."""

from datetime import timedelta

import pytest

from countersign_contracts.base import now
from countersign_contracts.conversation import ReplyReady, Route
from countersign_contracts.dispatch import WithdrawalSubmitted
from countersign_contracts.refunds import (
    ApprovalRequested,
    ApprovalSuperseded,
    RefundSettled,
    WithdrawalRequested,
)
from countersign_contracts.team import AttentionRequested
from tests.support.full_shop import (
    COAT,
    FULL_POLICY,
    HOME,
    OFFICE,
    coats,
    import_products,
    lines,
    opened,
    request,
    start_full_shop,
    submit,
    swap,
)
from tests.support.shop import (
    ADA,
    BEN,
    approve,
    booking,
    command_for,
    delivered,
    import_orders,
    line,
    order,
    payouts,
    report,
    say,
    turn,
)
from tests.support.stripe_stand_in import StripeStandIn

LAMP = line("Lamp", "40.00", id="l")
ARRIVED = delivered("A-1", COAT, LAMP)
UNSHIPPED = order("A-1", "pending", COAT, LAMP, shipping="9.00", shipping_address=HOME)
MOVE = request("address_change", address=OFFICE)


async def done(harness, asked):
    waiting = await opened(harness, asked)
    await approve(harness, waiting)
    return await report(harness, waiting)


async def test_an_exchange_becomes_a_task_and_its_unit_is_not_also_refunded(harness):
    await start_full_shop(harness, ARRIVED)
    reply = await submit(harness, swap("s"))
    exchange = await harness.event(ApprovalRequested)

    while_waiting = await submit(harness, request(lines=lines("c")))
    task = await approve(harness, exchange)
    await report(harness, exchange)

    assert (reply.outcome, reply.requests[0].amount_minor) == ("request_pending", 1000)
    assert "exchange Coat for S (A-1) and refund $10.00" in reply.text
    assert while_waiting.outcome == "refund_status"
    assert (task.kind, task.status, task.by_hand_minor) == ("exchange", "to_send", 1000)
    assert (await submit(harness, request(lines=lines("c")))).outcome == "handoff"
    assert (await opened(harness, request())).terms.units == {"l": 1}


async def test_a_changed_item_still_ships_and_can_later_be_returned(harness):
    refunds = await start_full_shop(harness, UNSHIPPED)
    change = await opened(harness, swap("l", "item_change"))
    await approve(harness, change)

    rest = await opened(harness, request(lines=lines("l")))
    await approve(harness, rest)
    await report(harness, change)
    await import_orders(refunds, UNSHIPPED | ARRIVED)

    assert rest.amount_minor == 4000
    (coat,) = (await opened(harness, request())).terms.lines
    assert coat.variant_id == "coat-l"


@pytest.mark.parametrize("asked", [MOVE, swap("l", "item_change")], ids=["address", "item"])
async def test_an_order_that_ships_supersedes_its_waiting_change(harness, asked):
    refunds = await start_full_shop(harness, UNSHIPPED)
    change = await opened(harness, asked)

    await import_orders(refunds, UNSHIPPED | {"status": "shipped"})
    await harness.publish(command_for(change))
    await harness.settled()

    assert "already shipped" in (await harness.event(AttentionRequested)).note
    assert not await payouts(refunds)


@pytest.mark.parametrize(("price", "replaced"), [(None, False), ("99.00", True)])
async def test_stock_and_price_are_checked_again_before_an_exchange(harness, price, replaced):
    refunds = await start_full_shop(harness, ARRIVED)
    exchange = await opened(harness, swap("l"))

    await import_products(refunds, coats(l=price))
    await harness.publish(command_for(exchange))

    news = await harness.event(ApprovalSuperseded)
    assert "Coat, L: was $80.00" in news.what_changed
    assert ("$19.00 more to pay" in news.replacement) == replaced
    assert not await payouts(refunds)


async def test_one_change_of_address_waits_at_a_time(harness):
    await start_full_shop(harness, UNSHIPPED)
    await opened(harness, MOVE)

    again = await submit(harness, MOVE)
    another = await submit(harness, request("address_change", address=HOME | {"city": "Bend"}))

    assert (again.outcome, another.outcome) == ("refund_status", "request_declined")


async def test_a_change_that_is_done_is_what_the_customer_is_told(harness):
    plan = order("S-2", "active", line("Care plan", "19"), renews_at="2031-03-04T15:00Z")
    await start_full_shop(harness, booking("A-1"), plan)
    later = (now() + timedelta(days=400)).replace(hour=17)

    await done(harness, request("reschedule", starts_at=later))
    await done(harness, request("subscription_cancel", order_id="S-2"))

    visit, ending = [(await say(harness, id, Route.ORDER_STATUS)).text for id in ("A-1", "S-2")]
    assert f"booked for {later:%A, %B} {later.day}, {later.year}" in visit
    assert "will not renew, and ends on March 4, 2031" in ending


async def test_store_credit_never_goes_to_the_card(harness):
    paid = ARRIVED | {"payments": [{"method": "card", "amount": "120.00", "reference": "pi_1"}]}
    async with StripeStandIn().running() as stripe:
        stripe.charged["pi_1"] = 12000
        await start_full_shop(harness, paid, **stripe.settings)

        credit = await approve(harness, await opened(harness, request(method="store_credit")))

    assert (credit.status, credit.by_hand_minor, stripe.refunds) == ("to_send", 12000, [])
    assert "store credit" in credit.detail


async def test_a_claim_waits_for_its_photo_where_the_policy_wants_one(harness):
    strict = FULL_POLICY.replace("[claims]", "[claims]\nphoto_required = true")
    await start_full_shop(harness, ARRIVED, policy=strict)
    broken = request(reason="damaged", lines=lines("l"))

    assert (await submit(harness, broken)).outcome == "needs_details"
    assert (await opened(harness, broken, photos=1)).reason == "damaged"


async def test_a_form_reaches_only_its_senders_own_orders_and_requests(harness):
    await start_full_shop(harness, ARRIVED)
    waiting = await opened(harness, request())

    theirs, missing = [
        await submit(harness, request(order_id=id), email=BEN) for id in ("A-1", "A-9")
    ]
    staff_only = await submit(harness, request(reason="exception"))
    buttons = [
        WithdrawalSubmitted(turn=turn("Withdraw", email), approval_id=waiting.approval_id)
        for email in (BEN, ADA)
    ]
    for button in buttons:
        await harness.publish(button)
    await harness.settled()

    assert theirs.text.replace("A-1", "A-9") == missing.text
    assert staff_only.outcome == "refund_declined"
    stranger = await harness.event(ReplyReady, turn_id=buttons[0].turn.id)
    assert stranger.reply.outcome == "order_not_found"
    assert [each.turn.id for each in await harness.events(WithdrawalRequested)] == [
        buttons[1].turn.id
    ]


async def test_a_return_that_never_arrives_expires_and_frees_its_goods(harness):
    chair = delivered("A-1", line("Chair", "90.00", category="furniture"))
    await start_full_shop(harness, chair)
    waiting = await opened(harness, request())
    assert "4 Mill Lane" in waiting.instructions
    assert (await approve(harness, waiting)).status == "awaiting_return"

    await harness.sql("refunds", "UPDATE payouts SET due_back_at = now()")
    await start_full_shop(harness, chair)

    assert (await harness.event(RefundSettled, status="failed")).cause == "never_arrived"
    assert (await opened(harness, request())).amount_minor == 9000
