from tests.refunds.histories.life import Life, Town
from tests.support.shop import import_orders, start_refunds
from tests.support.stripe_stand_in import StripeStandIn


async def test_no_history_pays_a_unit_twice_or_more_than_was_paid(harness):
    async with StripeStandIn().running() as stripe:
        refunds = await start_refunds(harness, **stripe.settings)
        lives = [Life(number, harness, refunds, stripe) for number in range(32)]
        await import_orders(refunds, *(life.exports[0] for life in lives))
        town = Town(harness, lives)

        await town.live(steps=16)

        await town.play(town.each("reject", "state", "pending"))
        await town.play(town.each("send", "payout", "to_send"))
        await import_orders(refunds, *(life.export() for life in lives))
        await town.play(life.ask("everything") for life in lives)
        while waiting := town.each("approve", "state", "pending"):
            await town.play(waiting)

    assert not town.faults(finished=True)
    assert town.states() >= {"paid", "rejected", "withdrawn", "superseded", "failed"}
