"""What the pages rest on, where no browser is needed to see it."""

from datetime import timedelta

import pytest
from pydantic import ValidationError

from countersign_contracts.base import now
from countersign_gateway.settings import GatewaySettings
from countersign_refunds.api.demo import copied, numbered_copy
from countersign_refunds.orders.order import Order
from tests.support import shop
from tests.support.browser import in_browser_loop


def origins(given):
    needed = ["nats_password", "database_url", "refunds_url", "refunds_token", "jwt_secret"]
    settings = GatewaySettings(**dict.fromkeys(needed, shop.JWT_SECRET), allowed_origins=given)
    return settings.allowed_origins


def test_origins_are_read_as_browsers_write_them():
    given = "https://Shop.example.com:443/, http://localhost:3000"

    assert origins(given) == ("https://shop.example.com", "http://localhost:3000")


@pytest.mark.parametrize("given", ["*", "shop.example.com", "https://a.example/help", "null"])
def test_anything_but_an_exact_origin_is_refused(given):
    with pytest.raises(ValidationError, match="no path or wildcard"):
        origins(given)


@in_browser_loop
async def test_a_customer_lists_only_their_own_conversations(harness):
    client = (await shop.start_gateway(harness)).public
    for email in (shop.ADA, shop.BEN):
        headers = shop.as_customer(email) | {"Prefer": "respond-async"}
        sent = await client.post("/v1/chat", json={"message": f"I am {email}"}, headers=headers)
        assert sent.status_code == 202

    listed = await client.get("/v1/conversations", headers=shop.as_customer())

    assert [item["opening"] for item in listed.json()["items"]] == [f"I am {shop.ADA}"]


@in_browser_loop
async def test_refunds_copies_no_customer_outside_demo_mode(harness):
    refunds = await shop.start_refunds(harness, shop.booking())

    response = await refunds.internal.post(
        "/demo/customer-copy", json={"email": shop.ADA}, headers=shop.bearer("gateway-token")
    )

    assert response.status_code == 404


def test_a_copy_is_dated_from_now_and_cannot_reach_the_originals_charge():
    seeded, week, notice = now(), timedelta(days=7), timedelta(hours=40)
    order = Order(
        id="BK-7",
        customer_email=shop.ADA,
        currency="USD",
        status="scheduled",
        lines=[],
        payments=[{"method": "card", "amount_minor": 100, "reference": "pi_1"}],
        starts_at=seeded + notice,
        shipped_at=seeded - week,
        updated_at=seeded,
    )

    copy = copied(order, numbered_copy(shop.ADA, [order], 4), seeded + week)

    assert (copy.id, copy.customer_email) == ("BK-47", "ada+4@example.com")
    assert copy.starts_at == seeded + week + notice
    assert copy.shipped_at == seeded
    assert copy.payments[0].reference is None
