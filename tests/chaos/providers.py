"""Whoever holds the money in a run. A live shop's stand-in joins with a row in `PROVIDERS`."""

import json
import time
from functools import partial

from countersign_contracts.money import to_minor
from countersign_contracts.topology import REFUNDS
from countersign_refunds.shops.live.jobs import marked_in
from tests.chaos.faults import PROVIDER_TIMEOUT_SECONDS
from tests.chaos.journeys import KINDS
from tests.support.full_shop import coats
from tests.support.shopify.stand_in import ShopifyStandIn
from tests.support.stripe_stand_in import KEY, StripeStandIn
from tests.support.woocommerce_stand_in import WooCommerceStandIn


class Stripe:
    kinds, spoilers = KINDS, ("silent after acting", "500 after acting")

    def __init__(self):
        self.stand_in = StripeStandIn()

    @property
    def settings(self):
        return {
            "stripe_api_key": KEY,
            "stripe_api_base": self.stand_in.url,
            "stripe_timeout_seconds": PROVIDER_TIMEOUT_SECONDS,
        }

    @property
    def refunds(self):
        return list(self.stand_in.refunds)

    def prepare(self, journeys):
        # Far more than was paid, so that the provider would not hide a second refund by refusing.
        self.stand_in.charged |= {each.reference: 10 * each.price_minor for each in journeys}

    def load(self, operator, journeys):
        operator.call(REFUNDS, "POST", "/products", content=json.dumps(coats()))
        orders = "\n".join(json.dumps(journey.order) for journey in journeys)
        operator.call(REFUNDS, "POST", "/orders", content=orders, timeout=None)

    def pays_by_hand(self, payout, journey):
        return False


class LiveShop:
    """Its stand-in has `running()` and `settings`, the switches `down`, `slow_seconds` and
    `next_fault`, `place(order)` for a delivered order in the documented format, and
    `money_sent`: the order's name, the amount and the note of each refund that the gateway paid.
    """

    kinds = ("some_lines", "goodwill", "on_receipt")

    def __init__(self, stand_in, *spoilers):
        self.stand_in, self.spoilers = stand_in(), spoilers
        self._references, self._by_hand = {}, []

    @property
    def settings(self):
        return self.stand_in.settings | {"shop_timeout_seconds": PROVIDER_TIMEOUT_SECONDS}

    @property
    def refunds(self):
        """In the shape of Stripe's, which the checks read."""
        by_the_shop = [
            (order_id.lstrip("#"), to_minor(amount, "USD"), str(marked_in(note)))
            for order_id, amount, note in self.stand_in.money_sent
        ]
        return [
            {"id": f"refund {number}", "metadata": {"approval_id": approval_id}}
            | {"payment_intent": self._references[order_id], "amount": minor}
            for number, (order_id, minor, approval_id) in enumerate(by_the_shop + self._by_hand)
        ]

    def prepare(self, journeys):
        for journey in journeys:
            self._references[journey.order_id] = journey.reference
            self.stand_in.place(journey.order)

    def load(self, operator, journeys):
        since = operator.call(REFUNDS, "POST", "/shop/sync")
        while not (state := operator.call(REFUNDS, "GET", "/shop/sync", params=since))["done"]:
            assert not state["failure"], state
            time.sleep(0.3)

    def pays_by_hand(self, payout, journey):
        """Where the shop proved nothing, the clerk looks at the gateway first, as the task says."""
        if all(refund["metadata"]["approval_id"] != payout["id"] for refund in self.refunds):
            self._by_hand.append((journey.order_id, journey.owed_minor, payout["id"]))
        return True


_LOST_ANSWERS = ("silent after acting", "500 after acting", "500 before acting")

PROVIDERS = {
    "stripe": Stripe,
    "shopify": partial(LiveShop, ShopifyStandIn, *_LOST_ANSWERS, "error after acting", "throttled"),
    "woocommerce": partial(
        LiveShop, WooCommerceStandIn, *_LOST_ANSWERS, "gateway error after acting", "throttled"
    ),
}
