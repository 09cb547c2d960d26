"""A live shop from end to end, against a stand-in that keeps its own record."""

import asyncio
from uuid import uuid4

import pytest
from click.testing import CliRunner

from countersign_cli.client import Stack
from countersign_cli.commands import shop as shop_command
from countersign_cli.doctor.running import check_running
from countersign_contracts.refunds import ApprovalSuperseded
from countersign_contracts.team import AttentionRequested
from tests.support import full_shop
from tests.support.full_shop import OFFICE, lines, opened, request, submit
from tests.support.live_shop import approved, connected, reaches, start, stored, sync
from tests.support.shop import (
    ADA,
    BEN,
    bearer,
    command_for,
    delivered,
    import_orders,
    line,
    say,
)
from tests.support.stripe_stand_in import StripeStandIn
from tests.support.waiting import eventually
from tests.support.woocommerce_stand_in import WooCommerceStandIn, item, order

LAMP = request(order_id="7", lines=lines("70"))
SIZES = [(31, "M", "80.00"), (32, "L", "80.00"), (33, "S", "70.00")]
CALLBACK = "https://support.example.com/webhooks/woocommerce"


@pytest.fixture
async def woo():
    async with WooCommerceStandIn().running() as stand_in:
        stand_in.add(order(7))
        yield stand_in


def writes(woo):
    return [(method, path) for method, path, _ in woo.calls if method != "GET"]


def as_operator(refunds):
    url = str(refunds.internal.base_url)
    return Stack("", "", {"refunds": url}, {"refunds": "operator-token"})


async def test_a_refund_goes_once_through_the_shop_alone_and_is_known_again(woo, harness):
    async with StripeStandIn().running() as stripe:
        stripe.charged["ch_7"] = 10000
        refunds = await connected(harness, woo, **stripe.settings)
        lamp = await approved(harness, LAMP)
        assert not (await reaches(harness, lamp, "succeeded")).by_hand_minor
        stripe.refund("ch_7", 4000)  # as the shop's gateway made it
        (await refunds.internal.post("/payouts/reconcile")).raise_for_status()

        await reaches(harness, await approved(harness, request(order_id="7")), "succeeded")

    assert (woo.amounts, stripe.keys_sent) == (["40.00", "60.00"], [])
    assert (await stored(harness, "7"))["refunds"][0]["id"] == str(lamp.approval_id)


async def test_a_lost_answer_is_found_by_its_mark(woo, harness):
    await connected(harness, woo)
    woo.next_fault = "500 after acting"

    await reaches(harness, await approved(harness, LAMP), "succeeded")

    assert (woo.amounts, len(writes(woo))) == (["40.00"], 1)


async def test_a_call_that_a_restart_cut_short_is_not_made_again(woo, harness, monkeypatch):
    monkeypatch.setattr("countersign_runtime.store.deliveries.GRACE_SECONDS", 0)
    refunds = await connected(harness, woo)
    woo.next_fault = "silent after acting"
    approval = await approved(harness, LAMP)
    await eventually(lambda: woo.paid)
    await refunds.stop()
    await harness.sql("refunds", "UPDATE deliveries SET leased_until = now()")

    await start(harness, woo)

    await reaches(harness, approval, "succeeded")
    assert len(writes(woo)) == 1


async def test_where_the_shop_proves_nothing_a_person_is_asked(woo, harness):
    faults = {
        "500 before acting": "answered 500",
        "dies at the gateway": "but not that the gateway paid",
        "gateway error after acting": "The gateway timed out.",
    }
    woo.add(order(8), order(9))
    await connected(harness, woo, shop_doubt_seconds=0)

    for id, (woo.next_fault, words) in enumerate(faults.items(), 7):
        approval = await approved(harness, request(order_id=str(id), lines=lines(f"{id}0")))
        assert words in (await reaches(harness, approval, "to_send")).detail
        about = {"reason": "payout_unconfirmed", "conversation_id": approval.conversation_id}
        assert words in (await harness.event(AttentionRequested, **about)).note

    assert len(writes(woo)) == len(faults)


async def test_the_order_is_read_afresh_before_assessing_and_again_before_paying(woo, harness):
    woo.add(order(8), order(9))
    await connected(harness, woo)
    approval = await opened(harness, LAMP)
    for id in woo.orders:
        woo.refund(id, "40.00", [{"id": id * 10, "quantity": 1}])

    in_words = await say(harness, "Return the lamp from order 8")
    by_form = await submit(harness, request(order_id="9", lines=lines("90")))
    await harness.publish(command_for(approval))

    assert (in_words.outcome, by_form.outcome) == ("refund_declined", "refund_declined")
    await harness.event(ApprovalSuperseded, approval_id=approval.approval_id)
    assert not writes(woo)


async def test_while_the_shop_is_down_everyone_is_told_and_approved_work_waits(woo, harness):
    refunds = await connected(harness, woo)
    approval, rug = await opened(harness, LAMP), request(order_id="7", lines=lines("71"))
    woo.down = True

    async def ask(path, caller, body):
        return (await refunds.internal.post(path, json=body, headers=bearer(caller))).json()

    await harness.publish(command_for(approval))
    replies = [await say(harness, "Return the rug from order 7"), await submit(harness, rug)]
    form = rug.model_dump(mode="json")
    quote = await ask("/customer-quote", "gateway-token", {"email": ADA, "request": form})
    by_staff = {"approval_id": str(uuid4()), "request": form, "requested_by": "rae", "note": ""}

    assert {reply.outcome for reply in replies} == {"shop_unavailable"}
    assert quote["status"] == 503
    assert "try again" in (await ask("/staff-quote", "approvals-token", form))["text"]
    assert "503" in (await ask("/staff-requests", "approvals-token", by_staff))["refusal"]
    assert (await submit(harness, rug, email=BEN)).outcome == "order_not_found"
    assert "503" in (await harness.event(AttentionRequested, reason="payout_stuck")).note
    woo.down = False
    await reaches(harness, approval, "succeeded")
    assert woo.amounts == ["40.00"]


async def test_a_write_that_was_turned_away_is_made_again(woo, harness):
    await connected(harness, woo, shop_doubt_seconds=0)
    woo.read_only = True
    approval = await approved(harness, LAMP)
    assert "Read/Write" in (await harness.event(AttentionRequested, reason="payout_stuck")).note

    def throttle_one_write(method, *_):
        if method == "POST":
            woo.throttled_calls, woo.before_answering = 1, lambda *_: None

    woo.read_only, woo.before_answering = False, throttle_one_write

    await reaches(harness, approval, "succeeded")
    assert woo.amounts == ["40.00"]


async def test_a_cancellation_restocks_and_closes_the_order_with_its_taxes_booked(woo, harness):
    shipping = [item(72, "Post", "10.00", tax="1.00")]
    lamps = item(70, "Lamp", "80.00", 2, tax="8.00")
    woo.add(order(7, lamps, status="processing", shipping_lines=shipping))
    await connected(harness, woo)

    approval = await approved(harness, request(order_id="7"), amount_minor=4950)

    await reaches(harness, approval, "succeeded")
    sent = woo.refunds[7][0]["sent"]
    booked = [
        (each["id"], each["quantity"], each["refund_total"], each["refund_tax"][0]["refund_total"])
        for each in sent["line_items"]
    ]
    assert booked == [(70, 2, "40.00", "4.00"), (72, 0, "5.00", "0.50")]
    assert (sent["api_restock"], woo.orders[7]["status"]) == (True, "cancelled")


async def test_changes_are_made_where_the_api_can_and_are_tasks_otherwise(woo, harness):
    def coat(id, **fields):
        return order(id, item(1, "Coat", "80.00", product_id=3, variation_id=31), **fields)

    def swap(kind, id, variant):
        return request(kind, order_id=id, lines=lines("1", new_variant_id=variant))

    woo.sell(3, "Coat", SIZES)
    woo.add(coat(1, status="processing"), coat(2, status="processing"), coat(3))
    woo.add(order(4, payment_method="bacs"))
    await connected(harness, woo)

    for fault, asked in {
        "500 before acting": request("address_change", order_id="1", address=OFFICE),
        "500 after acting": swap("item_change", "1", "32"),
    }.items():
        woo.next_fault = fault
        await reaches(harness, await approved(harness, asked), "succeeded")
    for asked in (
        swap("item_change", "2", "33"),
        swap("exchange", "3", "32"),
        request(order_id="4"),
        request(order_id="7", method="store_credit"),
    ):
        await reaches(harness, await approved(harness, asked), "to_send")

    changed = woo.orders[1]
    assert changed["line_items"][0]["variation_id"] == 32
    assert changed["shipping"]["address_1"] == OFFICE["line1"]
    assert writes(woo) == [("PUT", "orders/1")] * 3


async def test_stock_is_read_afresh_for_a_swap(woo, harness):
    woo.sell(3, "Coat", SIZES)
    woo.add(order(7, item(1, "Coat", "80.00", product_id=3, variation_id=31)))
    await connected(harness, woo)
    woo.variations[3][1]["stock_status"] = "outofstock"

    asked = request("exchange", order_id="7", lines=lines("1", new_variant_id="32"))

    assert "out of stock" in (await submit(harness, asked)).text


async def test_a_request_from_before_the_shop_was_connected_refunds_the_right_line(woo, harness):
    from_a_file = delivered("7", line("Rug", "60.00"), line("Lamp", "40.00"), days_ago=1)
    refunds = await full_shop.start_full_shop(harness, from_a_file)
    approval = await opened(harness, request(order_id="7", lines=lines("lamp#1")))
    await refunds.stop()
    refunds = await connected(harness, woo)
    (await import_orders(refunds, from_a_file)).raise_for_status()

    await harness.publish(command_for(approval))

    await reaches(harness, approval, "succeeded")
    assert [each["id"] for each in woo.refunds[7][0]["sent"]["line_items"]] == [70]


async def test_a_sync_resumes_where_it_failed_and_misses_none_that_move(woo, harness):
    woo.add(*map(order, range(1, 251)))

    def fail_at_the_third_page(_method, path, query):
        woo.down = (path, query.get("offset")) == ("orders", "198")

    woo.before_answering, woo.throttled_calls = fail_at_the_third_page, 4
    refunds = await start(harness, woo)
    state = await sync(refunds)
    assert (state["read"], state["failure"]) == (199, "WooCommerce answered 503.")
    await refunds.stop()
    await harness.sql("refunds", "UPDATE shop_cursors SET not_before = now()")
    woo.before_answering, woo.down, woo.calls = lambda *_: None, False, []
    del woo.orders[1]
    woo.change(2, status="cancelled")

    refunds = await connected(harness, woo)

    assert next(query["offset"] for _, path, query in woo.calls if path == "orders") == "198"
    assert (await sync(refunds))["orders"] == 250
    assert (await stored(harness, "2"))["status"] == "cancelled"


async def test_the_command_names_what_it_left_out(woo, harness, monkeypatch):
    woo.add(order(8, email=""), order(9, number="7"), order(10, status="checkout-draft"))
    woo.sell(3, "Coat", SIZES)
    refunds = await start(harness, woo)
    monkeypatch.setattr(Stack, "current", lambda: as_operator(refunds))

    result = await asyncio.to_thread(CliRunner().invoke, shop_command.command, ["sync", "--all"])

    assert result.stdout.splitlines() == [
        "Up to date with WooCommerce: 1 orders and 1 products.",
        "2 could not be read, and were left out:",
        "  order 8: It has no billing email address.",
        "  order 9: Another order also has the number 7.",
    ]


async def test_a_webhook_must_be_signed_and_only_its_id_is_believed(woo, harness):
    refunds = await connected(harness, woo)
    approval = await opened(harness, LAMP)
    woo.add(order(8))
    del woo.orders[7]

    forged = await woo.notify(refunds, "order.created", order(8), secret="another")
    ping = await refunds.internal.post("/webhooks/woocommerce", content="webhook_id=4")
    nameless = await woo.notify(refunds, "order.created", [])
    assert [each.status_code for each in (forged, ping, nameless)] == [401, 200, 422]
    await woo.notify(refunds, "order.created", order(8, email=BEN))
    await woo.notify(refunds, "order.deleted", {"id": 7})

    assert (await eventually(lambda: stored(harness, "8")))["customer_email"] == ADA
    superseded = await harness.event(ApprovalSuperseded, approval_id=approval.approval_id)
    assert "no longer shows this order" in superseded.what_changed


async def test_doctor_names_a_dead_webhook_and_a_missing_permission(woo, harness):
    refunds = await connected(harness, woo, shop_callback_url=CALLBACK)
    await eventually(lambda: len(woo.webhooks) == 8)

    async def wrong():
        found = await asyncio.to_thread(list, check_running(as_operator(refunds)))
        return " ".join(f.detail for f in found if (f.check, f.status) == ("shop", "wrong"))

    assert not await wrong()
    hook = next(iter(woo.webhooks.values()))
    hook["status"] = "disabled"
    assert "order.created is switched off" in await wrong()
    woo.read_only = True
    assert "cannot write orders" in await wrong()
    woo.drops_authorization = True
    assert "COUNTERSIGN_WOOCOMMERCE_KEY_IN_URL" in await wrong()

    woo.read_only = False
    await connected(harness, woo, shop_callback_url=CALLBACK, woocommerce_key_in_url=True)
    await eventually(lambda: hook["status"] == "active")
    assert len(woo.webhooks) == 8
