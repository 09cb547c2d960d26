"""Tokens, throttling, signatures, settings and what `doctor` is told."""

import time

import pytest
from pydantic import ValidationError

from countersign_refunds.settings import RefundsSettings
from countersign_refunds.shops.live.shop import (
    AccessRefused,
    Changed,
    NotSigned,
    Throttled,
    Unavailable,
)
from countersign_refunds.shops.shopify.client import Client, Unconfirmed
from countersign_refunds.shops.shopify.signatures import proxied_customer
from tests.support.shop import VERIFY_KEY
from tests.support.shopify.books import item, number
from tests.support.shopify.stand_in import CLIENT_ID, DOMAIN, SECRET, proxied, webhook

CALLBACK = "https://support.example.com/webhooks/shopify"


@pytest.fixture
def sold(admin):
    return admin.add_order(item("Lamp", price="40.00"))


async def troubles(shop):
    return [f"{each.text} {each.fix}" for each in await shop.check(CALLBACK) if not each.ok]


async def test_the_stand_in_refuses_what_shopify_would(admin, sold):
    client = Client(admin.url, CLIENT_ID, SECRET, timeout=30)
    unkeyed = "mutation($r: RefundInput!) { refundCreate(input: $r) { userErrors { message } } }"

    with pytest.raises(Unavailable, match="Cannot query field 'colour'"):
        await client.read("{ shop { colour } }")
    with pytest.raises(Unavailable, match="exceeds the single query max cost"):
        await client.read(
            "{ orders(first: 99) { nodes { lineItems(first: 9) { nodes { id } } } } }"
        )
    with pytest.raises(Unconfirmed, match="@idempotent"):
        await client.change(unkeyed, r={"orderId": sold["id"]})
    await client.close()


async def test_a_token_is_kept_until_it_stops_working(admin, shop, sold):
    for _ in range(2):
        await shop.order(number(sold))
    admin.expire_tokens()

    assert (await shop.order(number(sold))).order.id == "#1001"
    assert admin.tokens_given == 2


async def test_a_wrong_secret_is_named(admin):
    client = Client(admin.url, CLIENT_ID, "another", timeout=30)

    with pytest.raises(AccessRefused, match="_CLIENT_SECRET"):
        await client.read("{ shop { currencyCode } }")
    await client.close()


async def test_an_empty_bucket_is_waited_for_and_a_sync_does_not_empty_it(admin, shop, sold):
    for _ in range(40):
        admin.add_order(item("Lamp", price="40.00"))
    await shop.order(number(sold))
    admin.restore_rate = 300
    admin.drain()

    assert (await shop.order(number(sold))).order.id == "#1001"

    admin.restore_rate = 8000
    await shop.order(number(sold))
    admin.throttled, cursor = 0, None
    while (page := await shop.changed_orders(cursor)).more:
        cursor = page.cursor
        assert admin.points > 500
    assert admin.throttled == 0


@pytest.mark.parametrize(
    ("status", "error"), [(429, Throttled), (503, Unavailable), (402, AccessRefused)]
)
async def test_a_shop_that_does_not_answer_is_never_taken_for_an_empty_one(
    admin, shop, sold, status, error
):
    await shop.order(number(sold))
    admin.status = status

    with pytest.raises(error):
        await shop.order(number(sold))


async def test_doctor_names_each_thing_that_is_missing(admin, shop, sold):
    await shop.subscribe(CALLBACK)
    assert await troubles(shop) == []

    admin.scopes -= {"write_returns", "read_all_orders"}
    admin.protected_data_level = 1
    admin.subscriptions = [s for s in admin.subscriptions if s["topic"] != "ORDERS_UPDATED"]

    scope, limit, protected, dead = await troubles(shop)
    assert "write_returns, for exchanges" in scope
    assert "60 days" in limit and "read_all_orders" in limit
    assert "protected customer data" in protected
    assert "orders/updated." in dead
    with pytest.raises(AccessRefused, match="not approved"):
        await shop.order(number(sold))


async def test_subscribing_again_revives_only_what_has_died(admin, shop):
    await shop.subscribe(CALLBACK)
    alive = len(admin.subscriptions)
    admin.subscriptions.pop()

    await shop.subscribe(CALLBACK)

    assert (len(admin.subscriptions), len(admin.made)) == (alive, alive + 1)
    admin.refusals["webhookSubscriptionCreate"] = "Address protocol http:// is not supported"
    with pytest.raises(AccessRefused, match="is not supported"):
        await shop.subscribe("http://support.example.com")


async def test_a_webhook_must_be_signed_for_this_shop(admin, shop, sold):
    hat = admin.add_product("Hat", "9.00")
    for topic in ("orders/updated", "refunds/create", "fulfillments/update"):
        assert shop.changes_in(*webhook(topic, sold)) == Changed(orders=[number(sold)])
    assert shop.changes_in(*webhook("products/delete", hat)) == Changed(products=[number(hat)])
    assert shop.changes_in(*webhook("app/uninstalled", hat)) == Changed()

    headers, body = webhook("orders/updated", sold)
    for forged in (
        webhook("orders/updated", sold, secret="another"),
        webhook("orders/updated", sold, shop="another.myshopify.com"),
        (headers, body + b" "),
        (headers | {"x-shopify-hmac-sha256": "é"}, body),
        ({}, body),
    ):
        with pytest.raises(NotSigned):
            shop.changes_in(*forged)


def test_the_proxys_word_is_taken_only_as_shopify_gave_it():
    def customer(query):
        return proxied_customer(SECRET, DOMAIN, query, time.time())

    ada = {"id": "gid://shopify/Customer/12"}
    assert (customer(proxied(ada, note="a b&c")), customer(proxied())) == ("12", None)

    # The same signed text, cut so that a visitor's own parameter reads as Shopify's.
    smuggled = proxied(a="logged_in_customer_id=12m=")
    rest = smuggled.replace("logged_in_customer_id=&", "").replace("a=logged_in_customer_id", "b")
    recut = f"a=&logged_in_customer_id=12&m=logged_in_customer_id%3D&{rest}"
    for forged in (
        recut.replace("&b%3D12m%3D", ""),
        proxied(ada).replace("id=12", "id=13"),
        proxied(ada, secret="another"),
        proxied(ada, age=200),
        proxied(ada, shop="another.myshopify.com"),
        proxied(logged_in_customer_id="12,13"),
        "",
    ):
        with pytest.raises(NotSigned):
            customer(forged)


def settings(**given):
    needed = {"nats_password": "p", "database_url": "postgresql://", "verify_keys": VERIFY_KEY}
    app = {"shopify_shop": DOMAIN, "shopify_client_id": "id", "shopify_client_secret": "secret"}
    return RefundsSettings(**needed | app | given)


@pytest.mark.parametrize(
    "typed",
    [
        "larkspur",
        " Larkspur.myshopify.com ",
        "https://larkspur.myshopify.com/admin",
        "https://admin.shopify.com/store/larkspur/orders",
    ],
)
def test_the_shop_is_known_however_its_address_was_pasted(typed):
    assert settings(shopify_shop=typed).shopify_shop == DOMAIN


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"shopify_shop": "www.larkspur.example"}, "not the shop's own domain"),
        ({"shopify_client_id": None}, "are all needed"),
        ({"shopify_api_base": "https://larkspur.example"}, "on this machine"),
        ({"demo": True}, "no live shop"),
    ],
)
def test_settings_that_cannot_be_right_are_refused(given, words):
    with pytest.raises(ValidationError, match=words):
        settings(**given)
