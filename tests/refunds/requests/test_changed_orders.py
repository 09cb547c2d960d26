"""An order changes while its request waits, or while its payout is held."""

import pytest

from countersign_contracts.conversation import PastMessage
from countersign_contracts.refunds import (
    ApprovalDecided,
    ApprovalRequested,
    ApprovalSuperseded,
    PayoutControlsChanged,
    RefundSettled,
)
from countersign_contracts.team import AttentionRequested
from tests.support.shop import (
    ADA,
    BEN,
    POLICY,
    approve,
    booking,
    command_for,
    delivered,
    import_orders,
    line,
    order,
    payouts,
    request_refund,
    say,
    start_refunds,
)

LAMP, RUG = line("Lamp", "40.00", id="l"), line("Rug", "60.00", id="r")
ROOM = delivered("A-1", LAMP, RUG)
UNSHIPPED = order("A-1", "pending", LAMP, RUG, shipping="25.00")


def refund_of(line_id, amount):
    return {"id": "r-1", "amount": amount, "lines": [{"line_id": line_id, "quantity": 1}]}


async def pause(harness, paused, revision):
    await harness.publish(PayoutControlsChanged(paused=paused, daily_caps={}, revision=revision))
    await harness.settled()


async def owed(harness, refunds):
    await harness.settled()
    return [p["amount_minor"] for p in await payouts(refunds) if p["status"] != "failed"]


@pytest.mark.parametrize("held", [False, True], ids=["waiting", "held"])
@pytest.mark.parametrize(
    ("before", "change", "named"),
    [
        (ROOM, {"refunded": "40.00"}, "Refunded elsewhere: was $0.00, now $40.00"),
        (ROOM, {"refunds": [refund_of("l", "40.00")]}, "already refunded"),
        (ROOM, {"customer_email": BEN}, "no longer that of the customer"),
        (ROOM, {"lines": [RUG]}, "Line “Lamp”"),
        (ROOM, {"lines": [LAMP | {"final_sale": True}, RUG]}, "final sale"),
        (ROOM, {"currency": "EUR"}, "€"),
        (UNSHIPPED, {"status": "shipped"}, "Status: was pending, now shipped"),
        (UNSHIPPED, ROOM, "no longer be done as it was asked"),
    ],
)
async def test_a_request_that_no_longer_holds_pays_nothing_and_becomes_a_ticket(
    harness, held, before, change, named
):
    refunds = await start_refunds(harness, before)
    request = await request_refund(harness, "Refund the lamp")
    if held:
        await pause(harness, True, 1)
        await approve(harness, request)

    (await import_orders(refunds, before | change)).raise_for_status()
    await harness.publish(command_for(request))
    await pause(harness, False, 2)

    assert (await harness.event(ApprovalSuperseded)).replaced_by is None
    assert await owed(harness, refunds) == []
    (ticket,) = await harness.events(AttentionRequested)
    assert (ticket.reason, ticket.customer_email) == ("request_superseded", ADA)
    assert named in ticket.note


async def test_a_repriced_request_is_replaced_under_the_policy_of_its_day(harness):
    refunds = await start_refunds(harness, ROOM)
    first = await request_refund(harness, "Return the lamp")
    await refunds.internal.put("/policy", json={"toml": POLICY.replace("= 30", "= 1")})

    await import_orders(refunds, ROOM | {"discount": "25.00"})

    fresh = await harness.event(ApprovalRequested, replaces=first.approval_id)
    assert "gives $30.00, not $40.00" in fresh.what_changed
    assert (await harness.event(ApprovalSuperseded)).replaced_by == fresh.approval_id
    for request in (first, fresh):
        await harness.publish(command_for(request))
    assert await owed(harness, refunds) == [3000]
    assert not await harness.events(AttentionRequested)


@pytest.mark.parametrize(
    "change",
    [{"tracking_number": "1Z9"}, {"lines": [RUG, LAMP]}, {"refunds": [refund_of("r", "60")]}],
)
async def test_a_change_that_leaves_the_answer_alone_supersedes_nothing(harness, change):
    refunds = await start_refunds(harness, ROOM)
    request = await request_refund(harness, "Return the lamp")

    await import_orders(refunds, ROOM | change)

    assert (await approve(harness, request)).amount_minor == 4000


async def test_the_shops_own_refund_can_raise_a_waiting_request_to_a_lead(harness):
    pair = delivered("A-1", line("Sofa", "450.00"), line("Table", "450.00", id="t"))
    refunds = await start_refunds(harness, pair)
    first = await request_refund(harness, "Return the sofa")

    await import_orders(refunds, pair | {"refunds": [refund_of("t", "450.00")]})

    fresh = await harness.event(ApprovalRequested, replaces=first.approval_id)
    assert (first.required_role, fresh.required_role) == ("reviewer", "lead")


async def test_a_shop_that_cancels_as_it_was_told_to_still_owes_the_held_refund(harness):
    visit = booking()
    refunds = await start_refunds(harness, visit)
    await pause(harness, True, 1)
    await approve(harness, await request_refund(harness))

    await import_orders(refunds, visit | {"status": "cancelled"})
    await pause(harness, False, 2)

    assert (await harness.event(RefundSettled, status="to_send")).amount_minor == 12000


async def test_shipping_stays_when_one_of_two_cancellations_is_rejected(harness):
    refunds = await start_refunds(harness, UNSHIPPED)
    lamp, rug = [await request_refund(harness, f"Cancel the {name}") for name in ("lamp", "rug")]

    await harness.publish(ApprovalDecided(**lamp.model_dump(), status="rejected"))
    await approve(harness, rug)

    assert await owed(harness, refunds) == [6000]


async def test_shipping_joins_the_last_cancellation_once_the_others_are_approved(harness):
    refunds = await start_refunds(harness, UNSHIPPED)
    lamp, rug = [await request_refund(harness, f"Cancel the {name}") for name in ("lamp", "rug")]

    await approve(harness, rug)
    await approve(harness, await harness.event(ApprovalRequested, replaces=lamp.approval_id))

    assert await owed(harness, refunds) == [6000, 6500]


async def test_a_cent_of_rounding_between_siblings_supersedes_nothing(harness):
    pens = delivered("A-1", line("Pen", "4.00", quantity=3), discount="2.00")
    refunds = await start_refunds(harness, pens)
    asked = [await request_refund(harness, "Return one more pen") for _ in range(3)]

    for request in reversed(asked):
        await approve(harness, request)

    assert await owed(harness, refunds) == [334, 333, 333]


async def test_two_lines_with_one_name_stay_apart_when_their_prices_cross(harness):
    def mugs(small, large):
        return delivered("A-1", line("Mug", small, id="s"), line("Mug", large, id="l"))

    refunds = await start_refunds(harness, mugs("10.00", "20.00"))
    listed = await say(harness, "Return the mug")
    answer = [PastMessage(role="agent", text=listed.text, focus=listed.focus)]
    small = await request_refund(harness, "1", history=answer)

    await import_orders(refunds, mugs("10.00", "5.00"))

    assert small.terms.units == {"s": 1}
    assert (await approve(harness, small)).amount_minor == 1000


@pytest.mark.parametrize("had_ids", [True, False])
async def test_a_line_keeps_its_id_when_only_one_description_gives_ids(harness, had_ids):
    unnumbered = ROOM | {"lines": [line("Lamp", "40.00"), line("Rug", "60.00")]}
    first, second = (ROOM, unnumbered) if had_ids else (unnumbered, ROOM)
    refunds = await start_refunds(harness, first)
    request = await request_refund(harness, "Return the lamp")

    await import_orders(refunds, second)

    assert (await approve(harness, request)).amount_minor == 4000


async def test_a_reviewer_looks_again_when_the_shop_refunds_one_of_two_like_items(harness):
    pair = delivered("A-1", LAMP | {"quantity": 2})
    refunds = await start_refunds(harness, pair)
    first, second = [await request_refund(harness, "Return one more lamp") for _ in "12"]
    await harness.publish(ApprovalDecided(**first.model_dump(), status="rejected"))
    await harness.settled()

    await import_orders(refunds, pair | {"refunds": [refund_of("l", "40.00")]})

    fresh = await harness.event(ApprovalRequested, replaces=second.approval_id)
    assert (fresh.amount_minor, "check that it is another" in fresh.what_changed) == (4000, True)


async def test_a_request_from_format_1_that_split_a_large_refund_now_needs_a_lead(harness):
    await start_refunds(harness, delivered("A-1", line("Sofa", "450.00"), line("Table", "450.00")))
    _, table = [await request_refund(harness, f"Return the {name}") for name in ("sofa", "table")]
    await harness.sql("refunds", "UPDATE requests SET required_role = NULL")

    await harness.publish(command_for(table))

    assert "needs a lead" in (await harness.event(ApprovalSuperseded)).what_changed
