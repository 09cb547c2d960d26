"""What an order's earlier requests and later news do to the next amount."""

from datetime import timedelta

import pytest

from countersign_contracts.base import now
from countersign_contracts.refunds import (
    ApprovalRequested,
    ApprovalSuperseded,
    GoodsReceived,
    RefundSettled,
)
from tests.refunds.requests.test_forms import ARRIVED, LAMP, UNSHIPPED, done
from tests.support.full_shop import (
    COAT,
    FULL_POLICY,
    coats,
    import_products,
    lines,
    opened,
    request,
    start_full_shop,
    submit,
    swap,
)
from tests.support.shop import approve, bearer, booking, delivered, import_orders, line, order


async def staff_quote(refunds, asked):
    body, token = asked.model_dump(mode="json"), bearer("approvals-token")
    return (await refunds.internal.post("/staff-quote", json=body, headers=token)).json()


async def test_an_exception_can_refund_or_replace_what_came_in_a_swap(harness):
    refunds = await start_full_shop(harness, ARRIVED)
    await done(harness, swap("s"))

    refund = await staff_quote(refunds, request(reason="exception", lines=lines("c")))
    again = await staff_quote(refunds, swap("s", reason="exception"))

    assert (refund["verdict"], refund["amount_minor"]) == ("allowed", 7000)
    assert (again["verdict"], again["amount_minor"], again["due_minor"]) == ("allowed", 0, 0)


async def test_an_order_with_a_changed_item_can_still_be_cancelled_whole(harness):
    refunds = await start_full_shop(harness, UNSHIPPED)
    await done(harness, swap("s", "item_change"))

    whole = await staff_quote(refunds, request(reason="exception"))
    by_the_customer = await submit(harness, request(lines=lines("l")))

    assert (whole["amount_minor"], len(whole["terms"]["lines"])) == (11900, 2)
    assert "Not included: Coat" in by_the_customer.text


async def test_staff_are_told_which_request_holds_a_unit(harness):
    refunds = await start_full_shop(harness, ARRIVED)
    await opened(harness, swap("l"))

    refusal = await staff_quote(refunds, request(lines=lines("c")))

    assert "part of the request to exchange Coat for L" in refusal["text"]


async def test_shipping_is_not_refunded_as_lost_once_some_of_the_order_has_come(harness):
    await start_full_shop(harness, ARRIVED | {"shipping": "12.00"})
    await done(harness, request(lines=lines("c")))

    assert (await opened(harness, request(reason="not_received"))).amount_minor == 4000


async def test_the_reviewer_sees_that_a_booking_was_moved_late(harness):
    await start_full_shop(harness, booking("A-1", hours=30.5))
    await done(harness, request("reschedule", starts_at=now() + timedelta(days=20)))

    assert "with only 30 hours' notice" in (await opened(harness, request())).rule


LOST = order("A-1", "shipped", LAMP, shipped_at=(now() - timedelta(days=15)).isoformat())
PLAN = order("A-1", "active", line("Care plan", "19.00"), renews_at="2041-03-04T15:00Z")


@pytest.mark.parametrize(
    ("before", "asked", "after", "named"),
    [
        (LOST, request(reason="not_received"), delivered("A-1", LAMP), "may have come"),
        (PLAN, request("subscription_cancel"), PLAN | {"renews_at": "2041-04-04T15:00Z"}, "April"),
    ],
    ids=["a lost parcel arrives", "a subscription renews"],
)
async def test_news_that_changes_no_amount_can_supersede(harness, before, asked, after, named):
    refunds = await start_full_shop(harness, before)
    await opened(harness, asked)

    await import_orders(refunds, after)

    news = await harness.event(ApprovalSuperseded)
    assert named in news.what_changed and news.replaced_by


async def test_a_swap_that_sells_out_is_superseded_or_else_its_task_has_a_warning(harness):
    refunds = await start_full_shop(harness, ARRIVED, delivered("A-2", COAT))
    waiting, task = [await opened(harness, swap("l", order_id=id)) for id in ("A-1", "A-2")]
    await approve(harness, task)

    await import_products(refunds, coats(l=None))

    assert (await harness.event(ApprovalSuperseded)).approval_id == waiting.approval_id
    query, token = {"ids": [str(task.approval_id)]}, bearer("approvals-token")
    (found,) = (
        (await refunds.internal.post("/before-sending", json=query, headers=token)).json().values()
    )
    assert found["warnings"] == ["Coat, L: was $80.00, now out of stock."]


async def test_goods_that_have_come_back_are_not_asked_for_again(harness):
    chair = delivered("A-1", line("Chair", "90.00", category="furniture"))
    refunds = await start_full_shop(harness, chair)
    first = await opened(harness, request())
    await approve(harness, first)
    await import_orders(refunds, chair | {"refunded": "5.00"})

    await harness.publish(GoodsReceived(approval_id=first.approval_id, order_id="A-1"))

    second = await harness.event(ApprovalRequested, replaces=first.approval_id)
    assert (second.instructions, second.awaits_return) == ("", False)
    await approve(harness, second)
    assert (await harness.event(RefundSettled, status="to_send")).amount_minor == 8500


async def test_a_longer_exchange_window_changes_no_exchange_that_was_allowed(harness):
    refunds = await start_full_shop(harness, ARRIVED)
    await opened(harness, swap("l"))

    async def changes(days):
        toml = FULL_POLICY.replace("window_days = 50", f"window_days = {days}")
        answer = await refunds.internal.post("/policy/replay", json={"toml": toml})
        return len(answer.json()["changes"])

    assert (await changes(51), await changes(0)) == (0, 1)
