"""Where a live shop and our copy of it can disagree."""

import json

import pytest

from countersign_contracts.base import now
from countersign_contracts.team import AttentionRequested
from countersign_contracts.topology import APPROVALS
from tests.refunds.orders.importing.order_files import WOOCOMMERCE_PRODUCTS
from tests.support.full_shop import OFFICE, request, start_full_shop
from tests.support.live_shop import approved, connected, reaches, start, stored, sync
from tests.support.shop import BEN, bearer, delivered, line
from tests.support.woocommerce_stand_in import HOME, WooCommerceStandIn, order

MOVE = request("address_change", order_id="7", address=OFFICE)
GOODS = line("Lamp", "40.00"), line("Rug", "60.00")


@pytest.fixture
async def woo():
    async with WooCommerceStandIn().running() as stand_in:
        stand_in.add(order(7, status="processing"))
        yield stand_in


@pytest.mark.parametrize("fault", [None, "500 after acting"])
async def test_a_total_that_a_new_address_raises_is_not_taken_as_paid(woo, harness, fault):
    refunds = await connected(harness, woo)
    woo.tax_rates[OFFICE["city"]], woo.next_fault = "0.08", fault

    await reaches(harness, await approved(harness, MOVE), "succeeded")

    both = "is now 108.00 USD, but 100.00 was paid"
    assert both in (await harness.event(AttentionRequested, reason="payout_loose_end")).note
    await sync(refunds)
    kept = await stored(harness, "7")
    assert both in kept["discrepancy"]
    assert [payment["amount_minor"] for payment in kept["payments"]] == [10000]


async def test_an_imported_order_is_not_paid_until_the_first_sync_has_ended(woo, harness):
    woo.add(order(7))
    imported = await start_full_shop(harness, *(delivered(id, *GOODS, days_ago=1) for id in "78"))
    await imported.stop()
    woo.down = True
    refunds = await start(harness, woo)

    at_the_shop, elsewhere = [await approved(harness, request(order_id=id)) for id in "78"]
    await reaches(harness, at_the_shop, "submitted")
    await reaches(harness, elsewhere, "submitted")
    woo.down = False
    await sync(refunds)

    await reaches(harness, at_the_shop, "succeeded")
    await reaches(harness, elsewhere, "to_send")
    assert woo.amounts == ["100.00"]


async def test_a_sync_skips_no_order_when_as_many_are_added_as_trashed(woo, harness):
    woo.add(*map(order, range(1, 251)))

    def trash_and_add_after_the_first_page(*_):
        if [path for _, path, _ in woo.calls].count("orders") == 2:
            woo.add(*(order(id, status="trash") for id in (1, 2, 3)), *map(order, (251, 252, 253)))

    woo.before_answering = trash_and_add_after_the_first_page

    assert (await sync(await start(harness, woo)))["orders"] == 253


async def test_a_write_that_keeps_failing_while_reads_work_opens_a_ticket(woo, harness):
    await connected(harness, woo, first_retry_seconds=0.001)
    woo.before_answering = lambda *_: setattr(woo, "next_fault", "500 before acting")

    approval = await approved(harness, MOVE)

    assert "answered 500" in (await harness.event(AttentionRequested, reason="payout_stuck")).note
    woo.before_answering = lambda *_: None
    await reaches(harness, approval, "succeeded")


async def test_the_shop_overrules_a_later_file_but_takes_no_other_customers_order(woo, harness):
    woo.add(order(8))
    later = delivered("7", *GOODS, updated_at=now().isoformat())
    bens = delivered("8", line("Vase", "15.00"), customer_email=BEN)
    await (await start_full_shop(harness, later, bens)).stop()

    state = await sync(await start(harness, woo))

    assert (await stored(harness, "7"))["status"] == "pending"
    kept = await stored(harness, "8")
    assert (kept["customer_email"], kept["lines"][0]["name"], state["orders"]) == (BEN, "Vase", 1)


async def test_an_address_that_staff_put_back_can_be_changed_again(woo, harness):
    await connected(harness, woo)
    await reaches(harness, await approved(harness, MOVE), "succeeded")
    woo.change(7, shipping=HOME)

    await reaches(harness, await approved(harness, MOVE), "succeeded")

    assert woo.orders[7]["shipping"]["address_1"] == OFFICE["line1"]


async def test_a_file_changes_no_order_of_a_connected_shop_and_cannot_empty_its_catalog(
    woo, harness
):
    refunds = await connected(harness, woo)
    the_shops = await stored(harness, "7")
    export = "\n".join(json.dumps(delivered(id, *GOODS, customer_email=BEN)) for id in "78")

    async def upload(holds, content, **options):
        return await refunds.internal.post(
            f"/staff-uploads/{holds}",
            params={"by": "ana", "name": "export", **options},
            content=content,
            headers=bearer(f"{APPROVALS}-token"),
        )

    report = (await upload("orders", export)).json()
    replacing = await upload("products", WOOCOMMERCE_PRODUCTS, currency="USD", replace=True)

    assert await stored(harness, "7") == the_shops
    assert (await stored(harness, "8"))["customer_email"] == BEN
    assert report["summary"] == (
        "Imported 1 orders; 1 new or changed. Left out 1 that the connected shop keeps up to date."
    )
    assert replacing.status_code == 422 and "connected shop" in replacing.json()["detail"]
