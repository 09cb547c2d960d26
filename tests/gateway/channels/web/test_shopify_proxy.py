"""A theme's visitor, named by Shopify's app proxy with no backend of the shop's own."""

from tests.support.live_shop import connected
from tests.support.shop import ADA, BEN, bearer, start_gateway
from tests.support.shopify.books import item
from tests.support.shopify.stand_in import DOMAIN, ShopifyStandIn, proxied


async def test_only_a_signed_in_customer_with_a_verified_address_gets_a_token(harness):
    async with ShopifyStandIn().running() as admin:
        for email in (ADA, BEN):
            admin.add_order(item("Lamp", price="40.00"), email=email)
        ada, claims_to_be_ben = admin.add_customer(ADA), admin.add_customer(BEN, verified=False)
        gateway = await start_gateway(harness, await connected(harness, admin), shopify_shop=DOMAIN)

        async def ask(*customer, **how):
            return await gateway.public.get(f"/shopify/token?{proxied(*customer, **how)}")

        given = await ask(ada)
        orders = await gateway.public.get("/v1/orders", headers=bearer(given.json()["token"]))
        assert [order["id"] for order in orders.json()["items"]] == ["#1001"]
        assert given.headers["Cache-Control"] == "no-store"

        for nobody in (None, claims_to_be_ben, admin.add_customer(None), {"id": "404"}):
            assert (await ask(nobody)).json() == {"token": None}
        assert (await ask(ada, secret="another")).status_code == 401
        assert "90 seconds old" in (await ask(ada, age=600)).json()["detail"]

        admin.down = True
        assert (await ask(ada)).status_code == 503


async def test_without_shopify_there_is_no_such_route(harness):
    gateway = await start_gateway(harness)

    assert (await gateway.public.get(f"/shopify/token?{proxied()}")).status_code == 404
