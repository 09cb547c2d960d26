"""The tickets of a refused key close once it is mended, and open anew if it breaks again."""

from tests.refunds.shops.test_stripe import reconcile
from tests.support import live_shop, shop
from tests.support.stripe_stand_in import KEY, StripeStandIn, paid_by_card
from tests.support.waiting import eventually
from tests.support.woocommerce_stand_in import WooCommerceStandIn


async def open_tickets(harness, *reasons):
    async def just_those():
        rows = await harness.sql("approvals", "SELECT reason FROM tickets WHERE status = 'open'")
        return sorted(row["reason"] for row in rows) == sorted(reasons)

    await eventually(just_those, 30)


async def test_stripes_key_and_the_payout_that_it_held_up(harness):
    await shop.start_approvals(harness)
    async with StripeStandIn().running() as stripe:
        stripe.charged["pi_1"], stripe.key = 12000, "sk_test_another"
        refunds = await shop.start_refunds(harness, paid_by_card(), **stripe.settings)
        await harness.publish(shop.command_for(await shop.request_refund(harness)))
        await reconcile(refunds)
        await open_tickets(harness, "payout_stuck", "stripe_key_refused")

        for stripe.key, left in ((KEY, []), ("sk_test_another", ["stripe_key_refused"])):
            await reconcile(refunds)
            await open_tickets(harness, *left)


async def test_a_payout_that_is_stranded_again_gets_a_new_ticket(harness):
    await shop.start_approvals(harness)
    async with StripeStandIn().running() as stripe:
        stripe.charged["pi_1"], stripe.unserved = 12000, {"refunds"}
        refunds = await shop.start_refunds(harness, paid_by_card(), **stripe.settings)
        await harness.publish(shop.command_for(await shop.request_refund(harness)))
        await open_tickets(harness, "payout_stuck")
        await refunds.stop()
        stripe.unserved, stripe.new_refunds = set(), {"status": "pending"}
        await harness.sql("refunds", "UPDATE deliveries SET leased_until = now()")

        for settings, stuck in (({}, 2), (stripe.settings, 0), ({}, 1)):
            refunds = await shop.start_refunds(harness, **settings)
            await open_tickets(harness, *["payout_stuck"] * stuck)
            await refunds.stop()


async def test_the_shops_key_even_if_mending_it_takes_a_restart(harness):
    await shop.start_approvals(harness)
    async with WooCommerceStandIn().running() as woo:
        refused = await live_shop.start(harness, woo, woocommerce_secret="cs_another")
        assert (await live_shop.sync(refused))["failure"]
        await open_tickets(harness, "shop_access_refused")
        await refused.stop()

        await live_shop.sync(await live_shop.start(harness, woo))

        await open_tickets(harness)
