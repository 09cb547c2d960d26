"""Telling the shop's own refunds from ours, whatever order its exports come in."""

from datetime import timedelta

import pytest

from countersign_contracts.base import now
from countersign_contracts.conversation import Route
from countersign_contracts.refunds import ApprovalSuperseded
from countersign_contracts.team import AttentionRequested
from tests.support.shop import (
    approve,
    command_for,
    delivered,
    import_orders,
    line,
    order,
    payouts,
    report,
    request_refund,
    say,
    start_refunds,
)

LINES = line("Lamp", "40.00", id="l"), line("Rug", "60.00", id="r")
ROOM = delivered("A-1", *LINES)
THE_LAMP = [{"line_id": "l", "quantity": 1}]


def dated(days):
    return {"updated_at": (now() + timedelta(days=days)).isoformat()}


async def lamp_to_send(harness):
    refunds = await start_refunds(harness, ROOM)
    lamp = await request_refund(harness, "Return the lamp")
    assert (await approve(harness, lamp)).status == "to_send"
    return refunds, lamp


@pytest.mark.parametrize(
    "refund",
    [{"refunded": "40"}, {"refunded_in_all": "40"}, {"refunds": [{"id": "r-1", "amount": "40"}]}],
)
@pytest.mark.parametrize(("stamp", "owed"), [({}, 6000), (dated(-1), 6000), (dated(1), 10000)])
async def test_only_a_newer_export_takes_a_refund_back(harness, refund, stamp, owed):
    refunds = await start_refunds(harness, ROOM | refund)

    await import_orders(refunds, ROOM | stamp)

    assert (await request_refund(harness, "Return A-1")).amount_minor == owed


async def test_an_older_export_does_not_make_a_shipped_order_cancellable(harness):
    refunds = await start_refunds(harness, order("A-1", "shipped", *LINES))

    await import_orders(refunds, order("A-1", "pending", *LINES))

    assert (await say(harness, "Cancel A-1")).outcome == "refund_declined"


async def test_a_customer_is_not_told_that_unsent_money_is_paid(harness):
    _, lamp = await lamp_to_send(harness)
    assert "not yet sent" in (await say(harness, "A-1?", Route.REFUND_STATUS)).text

    await report(harness, lamp)

    assert "has been issued" in (await say(harness, "A-1?", Route.REFUND_STATUS)).text


@pytest.mark.parametrize(
    "record",
    [
        {"refunded_in_all": "40"},
        {"refunds": [{"id": "bank-7", "amount": "40"}]},
        {"refunds": [{"id": "other", "amount": "40", "lines": THE_LAMP}], "refunded_in_all": "40"},
    ],
)
async def test_the_shops_record_of_what_it_sent_is_not_counted_again(harness, record):
    refunds, lamp = await lamp_to_send(harness)
    await report(harness, lamp, reference="bank-7")

    await import_orders(refunds, ROOM | record)

    assert (await request_refund(harness, "Return the rug")).amount_minor == 6000


@pytest.mark.parametrize(
    "record", [{"refunded_in_all": "40"}, {"refunds": [{"id": "r-1", "amount": "40"}]}]
)
@pytest.mark.parametrize(
    ("is_ours", "told"), [(True, "$60.00"), (False, "$20.00"), (None, "person")]
)
async def test_a_refund_that_may_be_an_unsent_payout_waits_for_a_person(
    harness, record, is_ours, told
):
    refunds, lamp = await lamp_to_send(harness)
    await import_orders(refunds, ROOM | record)

    doubted = await say(harness, "Return the rug")
    await report(harness, lamp, in_shop_records=is_ours)

    assert "$40.00, which may or may not be" in doubted.handoff.detail
    await import_orders(refunds, ROOM | record | dated(1))
    assert told in (await say(harness, "Return the rug")).text


async def test_a_later_total_shows_that_both_refunds_were_made(harness):
    refunds, lamp = await lamp_to_send(harness)
    await import_orders(refunds, ROOM | {"refunded_in_all": "40"})
    await report(harness, lamp)

    await import_orders(refunds, ROOM | {"refunded_in_all": "80"})

    assert (await request_refund(harness, "Return the rug")).amount_minor == 2000


async def test_an_export_from_before_our_payout_keeps_the_shops_own_refund(harness):
    refunds, lamp = await lamp_to_send(harness)
    await report(harness, lamp)

    await import_orders(refunds, ROOM | {"refunded_in_all": "15"})

    assert (await request_refund(harness, "Return the rug")).amount_minor == 4500


async def test_calling_a_payout_off_leaves_the_refund_in_the_export_as_the_shops_own(harness):
    refunds, lamp = await lamp_to_send(harness)
    await import_orders(refunds, ROOM | {"refunded_in_all": "40"})

    await report(harness, lamp, sent=False, note="Refunded at the till.")

    assert "till" in (await harness.event(AttentionRequested, reason="payout_failed")).note
    assert (await request_refund(harness, "Return A-1")).amount_minor == 6000


async def test_a_refund_under_the_id_of_a_forgotten_approval_is_for_that_approvals_items(harness):
    refunds = await start_refunds(harness, ROOM)
    lamp = await request_refund(harness, "Return the lamp")

    await import_orders(
        refunds, ROOM | {"refunds": [{"id": str(lamp.approval_id), "amount": "40"}]}
    )

    assert (await say(harness, "Return the lamp")).outcome == "refund_declined"
    assert (await request_refund(harness, "Return the rug")).amount_minor == 6000


async def test_our_payout_is_told_from_the_shops_own_where_an_export_lumps_them(harness):
    three = delivered("A-1", *LINES, line("Vase", "25.00", id="v"))
    refunds = await start_refunds(harness, three)
    lamp = await request_refund(harness, "Return the lamp")
    await approve(harness, lamp)
    await report(harness, lamp)
    both = {"id": "export", "amount": "65", "lines": [*THE_LAMP, {"line_id": "v", "quantity": 1}]}

    await import_orders(refunds, three | {"refunds": [both], "refunded_in_all": "65"})

    assert (await say(harness, "Return the vase")).outcome == "refund_declined"
    assert (await request_refund(harness, "Return the rug")).amount_minor == 6000


async def test_a_forgotten_payout_is_not_made_again_for_another_unit_of_its_line(harness):
    pair = delivered("A-1", line("Lamp", "40.00", quantity=2))
    refunds = await start_refunds(harness, pair)
    one = await request_refund(harness, "Return one lamp")

    await import_orders(refunds, pair | {"refunds": [{"id": str(one.approval_id), "amount": "40"}]})
    await harness.publish(command_for(one))
    await harness.settled()

    assert (await harness.event(ApprovalSuperseded)).replaced_by is None
    assert not await payouts(refunds)


async def test_a_total_from_before_our_payout_does_not_count_it(harness):
    refunds, lamp = await lamp_to_send(harness)
    await report(harness, lamp)

    await import_orders(refunds, ROOM | {"refunded_in_all": "40"} | dated(-1))

    assert (await request_refund(harness, "Return the rug")).amount_minor == 2000


async def test_calling_one_payout_off_says_nothing_of_another(harness):
    refunds, lamp = await lamp_to_send(harness)
    rug = await request_refund(harness, "Return the rug")
    await approve(harness, rug)
    await import_orders(refunds, ROOM | {"refunded_in_all": "40"})

    await report(harness, rug, sent=False)
    await report(harness, lamp, in_shop_records=True)

    assert (await request_refund(harness, "Return the rug")).amount_minor == 6000


async def test_an_exports_lumped_refund_is_not_added_to_the_same_one_under_its_own_id(harness):
    refunds = await start_refunds(harness)

    for id in ("export", "r-1"):
        await import_orders(refunds, ROOM | {"refunds": [{"id": id, "amount": "40"}]})

    assert (await request_refund(harness, "Return A-1")).amount_minor == 6000
