"""The theme's snippet, on a site that plays Shopify's app proxy."""

from playwright.async_api import expect

from tests.browser.embedding import Window
from tests.support.browser import in_browser_loop
from tests.support.live_shop import connected
from tests.support.shop import ADA, BEN, start_gateway
from tests.support.shopify.stand_in import DOMAIN, ShopifyStandIn, proxied


@in_browser_loop
async def test_the_chat_is_of_whoever_is_signed_in_to_the_shop(harness, site, page):
    async with ShopifyStandIn().running() as admin:
        refunds, signed_in = await connected(harness, admin), admin.add_customer(ADA)
        settings = {"shopify_shop": DOMAIN, "allowed_origins": site.origin, "guests": True}
        gateway = await start_gateway(harness, refunds, **settings)

        async def forward(route):
            answer = await gateway.public.get(f"/shopify/token?{proxied(signed_in)}")
            await route.fulfill(json=answer.raise_for_status().json())

        await page.route("**/apps/countersign/token", forward)
        site.body = f"""<script src="{gateway.public.base_url}/static/embed.js"
            data-token-url="/apps/countersign/token" async></script>"""
        await page.goto(site.origin)
        window = Window(harness, page, gateway)

        await window.launch()
        assert (await window.exchange("Hello", "Hello, Ada.")).customer.email == ADA

        await page.keyboard.press("Escape")
        signed_in = admin.add_customer(BEN)
        await window.launch()
        await expect(window.log).not_to_contain_text("Hello, Ada.")
        assert (await window.exchange("Good day", "Hello, Ben.")).customer.email == BEN

        await page.keyboard.press("Escape")
        signed_in = None
        await window.launch()
        await expect(window.log).not_to_contain_text("Hello, Ben.")
        assert (await window.exchange("Are you open?", "We are.")).customer.is_guest
