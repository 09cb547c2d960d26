"""What the shop's backend is told, checked as a shop would check it."""

from base64 import b64encode
from types import SimpleNamespace

import pytest
from fastapi import FastAPI, Request, Response
from standardwebhooks import Webhook

from countersign_contracts.refunds import PayoutControlsChanged
from countersign_contracts.team import AttentionRequested, ConditionChanged
from tests.support.shop import booking, command_for, delivered, line, request_refund, start_refunds
from tests.support.stripe_stand_in import StripeStandIn, on_loopback, paid_by_card
from tests.support.waiting import eventually

SECRET = "whsec_" + b64encode(b"a secret of more than 24 bytes").decode()


@pytest.fixture
async def shop():
    app, shop = FastAPI(), SimpleNamespace(status=204, ids=[], told=[])

    @app.post("/")
    async def receive(request: Request):
        event = Webhook(SECRET).verify(await request.body(), dict(request.headers))
        shop.ids.append(request.headers["webhook-id"])
        if shop.status == 204:
            shop.told.append(event)
        return Response(status_code=shop.status)

    async with on_loopback(app) as url:
        shop.settings = {"shop_webhook_url": url, "shop_webhook_secret": SECRET}
        yield shop


async def test_the_shop_hears_of_a_cancelled_line_while_its_payout_is_held(shop, harness):
    order = booking(lines=[line("Oven cleaning", "60.00"), line("Window washing", "60.00")])
    await start_refunds(harness, order, **shop.settings)
    await harness.publish(PayoutControlsChanged(paused=True, daily_caps={}, revision=1))
    await harness.settled()

    await harness.publish(command_for(await request_refund(harness, "Cancel the oven cleaning")))

    (event,) = await eventually(lambda: shop.told)
    assert (event["type"], event["data"]["whole_order"]) == ("order.cancelled", False)
    assert event["data"]["lines"] == [{"name": "Oven cleaning", "quantity": 1}]


async def test_after_an_outage_the_shop_hears_everything_in_order(shop, harness):
    shop.status = 503
    async with StripeStandIn().running() as stripe:
        stripe.charged["pi_1"] = 12000
        refunds = await start_refunds(harness, paid_by_card(), **shop.settings, **stripe.settings)
        await harness.publish(command_for(await request_refund(harness)))
        await harness.event(AttentionRequested, reason="shop_webhook_failing")
        await stripe.notify(refunds, "refund.failed", stripe.refunds[0] | {"status": "failed"})

    assert len(set(shop.ids)) == 1
    shop.status = 204

    await eventually(lambda: len(shop.told) == 3)
    kinds = [event["type"] for event in shop.told]
    assert kinds == ["order.cancelled", "payout.succeeded", "payout.failed"]
    assert shop.told[0]["data"]["whole_order"]
    ended = [event.condition.state for event in await harness.events(ConditionChanged)]
    assert "told" not in ended, "it may have been shipped meanwhile"


async def test_a_ticket_about_late_news_of_a_payout_ends_when_the_shop_has_it(shop, harness):
    shop.status = 503
    lamp = delivered("A-1", line("Lamp", "35.00"))
    await start_refunds(harness, lamp, first_retry_seconds=0.01, **shop.settings)
    await harness.publish(command_for(await request_refund(harness, "Return A-1")))
    failing = (await harness.event(AttentionRequested, reason="shop_webhook_failing")).condition

    shop.status = 204

    told = (await harness.event(ConditionChanged)).condition
    assert told.subject == failing.subject and failing.has_ended(told.state, told.revision)


async def test_giving_up_opens_a_ticket_and_lets_the_next_event_go(shop, harness):
    shop.status = 500
    await start_refunds(harness, booking(), first_retry_seconds=600, **shop.settings)
    await harness.publish(command_for(await request_refund(harness)))
    last_try = (
        "UPDATE deliveries SET attempts = 99, due_at = now() WHERE due_at > now() RETURNING id"
    )

    await eventually(lambda: harness.sql("refunds", last_try))

    assert "500" in (await harness.event(AttentionRequested, reason="shop_webhook_failed")).note
    await eventually(lambda: len(set(shop.ids)) == 2)
