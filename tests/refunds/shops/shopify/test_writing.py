"""Approved requests, carried out in Shopify once each, by the whole refunds service."""

from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest

from countersign_contracts.base import now
from countersign_contracts.team import AttentionRequested
from countersign_refunds.shops.shopify import refunding
from tests.support import live_shop
from tests.support.full_shop import OFFICE, lines, opened, request, submit
from tests.support.live_shop import approved, reaches, stored
from tests.support.shop import command_for
from tests.support.shopify.books import item, number
from tests.support.shopify.stand_in import webhook
from tests.support.waiting import eventually

LOST = ["500 after acting", "500 before acting"]
# Each step of a request doubles the pause before the next.
connected = partial(live_shop.connected, first_retry_seconds=0.001)


@pytest.fixture
def sizes(admin):
    prices = {"M": "80.00", "L": "80.00", "S": "70.00", "XL": "95.00"}
    return dict(zip(prices, admin.add_product("Coat", prices)["variants"], strict=True))


@pytest.fixture
def coats(admin, sizes):
    """Makes an order of two at 10% off and with 10% tax, which is 79.20 each."""

    def make(**fields):
        two = item(sizes["M"], 2, discount="16.00", tax="14.40")
        return admin.add_order(two, shipping="10.00", shipping_tax="1.00", **fields)

    return make


def asking(sold, kind="refund", size=None, **more):
    """For one unit of its first line."""
    new = {"new_variant_id": number(size)} if size else {}
    return request(
        kind, order_id=sold["name"], lines=lines(number(sold["lineItems"][0]), **new), **more
    )


def whole(sold, **more):
    return request(order_id=sold["name"], **more)


def sent(sold):
    refunded = (each for each in sold["transactions"] if each["kind"] == "REFUND")
    return [(each["gateway"], str(each["amountSet"])) for each in refunded]


def holds(sold):
    return {n["name"]: n["currentQuantity"] for n in sold["lineItems"] if n["currentQuantity"]}


async def done(harness, asked):
    return await reaches(harness, await approved(harness, asked), "succeeded")


async def task(harness, asked):
    return (await reaches(harness, await approved(harness, asked), "to_send")).detail


async def ticket(harness, settled):
    return (await harness.event(AttentionRequested, conversation_id=settled.conversation_id)).note


async def test_a_refund_goes_to_the_card_and_then_the_gift_card(admin, coats, harness):
    paid = {"gift_card": "69.40", "shopify_payments": "100.00"}
    sold = coats(paid=paid, presentmentCurrencyCode="EUR").deliver()
    await connected(harness, admin)

    first, second = await done(harness, asking(sold)), await done(harness, asking(sold))

    card = "shopify_payments"
    assert sent(sold) == [(card, "79.20"), (card, "20.80"), ("gift_card", "58.40")]
    assert (first.by_hand_minor, second.by_hand_minor, holds(sold), sold.restocked) == (
        0,
        0,
        {},
        [],
    )
    assert (await submit(harness, asking(sold))).outcome != "refund_pending"


async def test_store_credit_moves_no_money(admin, coats, harness):
    sold = coats().deliver()
    await connected(harness, admin)

    await done(harness, asking(sold, method="store_credit"))

    assert sent(sold) == [("shopify_store_credit", "79.20")]


async def test_a_refund_is_made_once_whatever_becomes_of_the_answer(admin, coats, harness):
    orders = {
        fault: coats().deliver() for fault in [*LOST, "error after acting", "silent after acting"]
    }
    await connected(harness, admin, shop_timeout_seconds=5)

    for admin.faults["refundCreate"], sold in orders.items():
        await done(harness, asking(sold))
        assert (sent(sold), admin.faults) == ([("shopify_payments", "79.20")], {})


async def test_a_refund_that_lands_during_its_retry_is_paid(admin, coats, harness, monkeypatch):
    sold = coats().deliver()
    await connected(harness, admin)
    admin.faults["refundCreate"] = "500 before acting"
    approval = await opened(harness, whole(sold))
    goods_back = refunding.goods_back

    async def once_the_first_call_has_landed(client, job, order):
        if not admin.faults:
            sold.refund(lines=[(sold["lineItems"][0], 2)], amount="169.40", note=job.mark)
        return await goods_back(client, job, order)

    monkeypatch.setattr(refunding, "goods_back", once_the_first_call_has_landed)
    await harness.publish(command_for(approval))

    await reaches(harness, approval, "succeeded")
    assert sent(sold) == [("shopify_payments", "169.40")]


async def test_a_refund_is_paid_only_once_the_gateway_says_so(admin, coats, harness):
    orders = {"SUCCESS": coats().deliver(), "FAILURE": coats().deliver()}
    await connected(harness, admin)
    admin.gateway_says = "PENDING"

    for (verdict, sold), status in zip(orders.items(), ("succeeded", "failed"), strict=True):
        approval = await approved(harness, asking(sold))
        await reaches(harness, approval, "pending")
        sold.touch()["transactions"][-1]["status"] = verdict
        await reaches(harness, approval, status)

    assert admin.made == ["refundCreate"] * 2


async def test_shopifys_refusal_reaches_a_person_in_its_own_words(admin, coats, harness):
    sold = coats().deliver()
    await connected(harness, admin)
    admin.refusals["refundCreate"] = "The charge has been charged back"

    failed = await reaches(harness, await approved(harness, asking(sold)), "failed")

    assert "The charge has been charged back." in await ticket(harness, failed)
    assert sent(sold) == []


async def test_what_shopify_cannot_do_stays_a_task(admin, coats, sizes, harness):
    by_bank = coats(paid={"Bank Deposit": "169.40"}).deliver()
    packing = coats(displayFulfillmentStatus="IN_PROGRESS")
    unsent = coats()
    await connected(harness, admin)
    elsewhere = request(
        "address_change", order_id=unsent["name"], address=OFFICE | {"region": "Ohi"}
    )

    assert "paid by Bank Deposit" in await task(harness, asking(by_bank))
    assert "fulfillment service" in await task(harness, whole(packing))
    assert "not a valid state" in await task(harness, elsewhere)
    assert admin.made == []


async def test_a_cancellation_refunds_once_restocks_and_cancels(admin, coats, harness):
    orders = {fault: coats() for fault in LOST}
    halved = coats()
    await connected(harness, admin)

    for admin.faults["orderCancel"], sold in orders.items():
        await done(harness, whole(sold))
        assert sent(sold) == [("shopify_payments", "169.40")]
        assert (sold.restocked, sold.shipping_refunded) == ([("CANCEL", 2)], Decimal("10.00"))
        assert sold["cancelledAt"]

    await done(harness, asking(halved))
    assert (holds(halved), halved.get("cancelledAt")) == ({"Coat - M": 1}, None)


async def test_a_cancellation_that_fails_after_its_refund_opens_a_ticket(admin, coats, harness):
    sold, admin.cancellations_fail = coats(), True
    await connected(harness, admin)

    paid = await done(harness, whole(sold))

    assert "A fulfillment could not be cancelled." in await ticket(harness, paid)


async def test_a_new_address_keeps_its_recipient(admin, coats, harness):
    orders = {fault: coats() for fault in LOST}
    await connected(harness, admin)

    for admin.faults["orderUpdate"], sold in orders.items():
        address = OFFICE | {"region": "Oregon"}
        await done(harness, request("address_change", order_id=sold["name"], address=address))
        parts = [
            sold["shippingAddress"][k] for k in ("lastName", "address1", "address2", "provinceCode")
        ]
        assert parts == ["Byron", "80 Dock Street", "", "OR"]

    assert admin.made == ["orderUpdate"] * len(LOST)


@pytest.mark.parametrize("kind", ["item_change", "exchange"])
async def test_a_swap_costs_what_was_approved_and_leaves_the_rest_to_refund(
    admin, coats, sizes, harness, kind
):
    same, cheaper, dearer = (coats().deliver() if kind == "exchange" else coats() for _ in range(3))
    await connected(harness, admin)

    await done(harness, asking(same, kind, sizes["L"]))
    await done(harness, asking(cheaper, kind, sizes["S"]))
    owing = await done(harness, asking(dearer, kind, sizes["XL"]))

    assert holds(same) == {"Coat - M": 1, "Coat - L": 1}
    assert [each.outstanding() for each in (same, cheaper, dearer)] == [0, 0, Decimal("16.50")]
    assert (sent(same), sent(cheaper)) == ([], [("shopify_payments", "9.90")])
    assert "The customer owes $16.50." in await ticket(harness, owing)

    cheaper.deliver()["returnStatus"] = "RETURNED"
    old, new = (
        request(order_id=cheaper["name"], lines=lines(number(n))) for n in cheaper["lineItems"]
    )
    assert [(await opened(harness, each)).amount_minor for each in (old, new)] == [7920, 6930]


async def test_a_replacement_is_free_even_if_the_price_has_risen(admin, coats, sizes, harness):
    sold, sizes["M"]["price"] = coats().deliver(), Decimal("90.00")
    await connected(harness, admin)

    await done(harness, asking(sold, "exchange", reason="damaged"))

    assert ([n["currentQuantity"] for n in sold["lineItems"]], sold.outstanding()) == ([1, 1], 0)


async def test_an_edit_that_would_cost_something_else_is_not_made(admin, coats, sizes, harness):
    sold = admin.add_order(item("Hat", price="10.00", tax="2.00"), item(sizes["M"]))
    await connected(harness, admin)
    swap = lines(number(sold["lineItems"][1]), new_variant_id=number(sizes["L"]))

    detail = await task(harness, request("item_change", order_id=sold["name"], lines=swap))

    assert "by $16.00, where $0.00 was approved" in detail
    assert holds(sold) == {"Hat": 1, "Coat - M": 1}


async def test_a_swap_is_made_once_whichever_answer_is_lost(admin, coats, sizes, harness):
    steps = {
        "item_change": ["orderEditBegin", "orderEditAddVariant", "orderEditCommit", "refundCreate"],
        "exchange": ["returnCreate", "returnProcess", "refundCreate"],
    }
    orders = {"item_change": coats(), "exchange": coats().deliver()}
    await connected(harness, admin)

    for kind, sold in orders.items():
        admin.faults = dict.fromkeys(steps[kind], "500 after acting")
        await done(harness, asking(sold, kind, sizes["S"]))
        assert (holds(sold), admin.faults) == ({"Coat - M": 1, "Coat - S": 1}, {})
        assert (sent(sold), sold.outstanding()) == ([("shopify_payments", "9.90")], 0)


async def test_where_absence_proves_nothing_a_person_is_asked(admin, coats, sizes, harness):
    sold = coats().deliver()
    await connected(harness, admin, shop_doubt_seconds=0)
    admin.faults["returnCreate"] = "500 before acting"

    assert "Check in Shopify" in await task(harness, asking(sold, "exchange", sizes["L"]))
    assert admin.made == []


async def test_a_webhook_has_the_order_read_again(admin, coats, harness):
    yesterday = now() - timedelta(days=1)
    sold = coats(updatedAt=yesterday)
    refunds = await connected(harness, admin)
    sold.deliver()["updatedAt"] = yesterday  # so that no poll finds it
    headers, body = webhook("fulfillments/update", sold)

    async def is_delivered():
        return (await stored(harness, sold["name"]))["status"] == "delivered"

    forged = await refunds.internal.post("/webhooks/shopify", content=b"{}", headers=headers)
    assert (forged.status_code, await is_delivered()) == (401, False)
    await refunds.internal.post("/webhooks/shopify", content=body, headers=headers)
    await eventually(is_delivered)
