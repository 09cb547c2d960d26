"""Lives in which goods are also swapped, addresses change, and staff take part."""

from collections import Counter
from math import ceil
from uuid import uuid4

from countersign_contracts.dispatch import RequestSubmitted
from countersign_contracts.refunds import GoodsReceived
from tests.refunds.histories.life import Life, Town, major, units_of
from tests.support.full_shop import HOME, import_products, request, start_full_shop
from tests.support.shop import bearer, command_for, import_orders, turn
from tests.support.stripe_stand_in import StripeStandIn

DIFFERENCES = {"same": 0, "cheaper": 500, "dearer": -700}


class FullLife(Life):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.began_unshipped, self.released_before_shipping = self.cancels, None

    def products(self):
        for name, price in self.prices.items():
            variants = [
                {"id": f"{self.id} {name} {which}", "price": major(price - less), "available": True}
                for which, less in DIFFERENCES.items()
            ]
            yield {"id": f"{self.id} {name}", "name": name, "currency": "USD", "variants": variants}

    def export(self):
        order = super().export()
        for line in order["lines"]:
            line["product_id"] = f"{self.id} {line['id']}"
        order["lines"][0]["category"] = "furniture"  # refunded on receipt
        return order

    def moves(self):
        names, waiting = sorted(self.prices), self.having("state", "pending")
        several = [each for each in waiting if units_of([each]).total() > 1]
        return [
            *super().moves(),
            *[(self.swap, names)] * 3,
            *[(self.receive, self.having("payout", "awaiting_return"))] * 3,
            *[(self.approve_one_unit, several)] * 3,
            (self.report_damage, names),
            (self.give_goodwill, [100, 2500, 99999]),
            (self.move_house, [None] * self.began_unshipped),
            (self.ship, [None] * self.cancels),
        ]

    async def submit(self, kind="refund", **asked):
        form = request(kind, order_id=self.id, **asked)
        await self.harness.publish(RequestSubmitted(turn=turn("A form", self.email), request=form))

    async def swap(self, name):
        new = f"{self.id} {name} {self.dice.choice(sorted(DIFFERENCES))}"
        kind = "item_change" if self.cancels else "exchange"
        await self.submit(kind, lines=[{"line_id": name, "new_variant_id": new}])

    async def report_damage(self, name):
        await self.submit(reason="damaged", lines=[{"line_id": name}])

    async def move_house(self, _):
        await self.submit("address_change", address=HOME | {"line1": f"{len(self.steps)} New Road"})

    async def give_goodwill(self, amount):
        asked = request(reason="goodwill", order_id=self.id, amount_minor=amount)
        body = {"approval_id": str(uuid4()), "requested_by": "jo", "note": "Late"}
        answer = await self.refunds.internal.post(
            "/staff-requests",
            json=body | {"request": asked.model_dump(mode="json")},
            headers=bearer("approvals-token"),
        )
        answer.raise_for_status()

    async def one_unit_of(self, asked):
        first = asked["terms"]["lines"][0] | {"quantity": 1}
        query = {"approval_id": str(asked["approval_id"]), "lines": [first]}
        answer = await self.refunds.internal.post(
            "/some-lines", json=query, headers=bearer("approvals-token")
        )
        return answer.json() if answer.json()["verdict"] == "allowed" else None

    async def approve_one_unit(self, waiting):
        if part := await self.one_unit_of(waiting):
            terms = {name: part[name] for name in ("terms", "amount_minor")}
            await self.harness.publish(command_for(self.event(waiting), **terms))

    async def receive(self, awaited):
        part = await self.one_unit_of(awaited) if self.dice.random() < 0.5 else None
        lines = part["terms"]["lines"] if part else ()
        await self.harness.publish(GoodsReceived(**awaited, lines=lines))

    async def ship(self, _):
        self.cancels = False
        self.released_before_shipping = {each["approval_id"] for each in self.paid_here}
        await self.import_an_old_export(self.export())

    def unrefunded(self):
        return super().unrefunded() - self.units_swapped()

    def units_swapped(self):
        """An item changed at the same price can be returned, once that is done."""
        return units_of(
            each
            for each in self.paid_here
            if each["kind"] != "refund"
            and not (each["kind"] == "item_change" and each["state"] == "paid" and self.even(each))
        )

    def even(self, swap):
        return all(line["new_variant_id"].endswith("same") for line in swap["terms"]["lines"])

    def faults(self):
        at_shop = Counter(name for name, _ in self.shops_refunds)
        refunded = self.units_paid_here()
        paid = {
            reason: sum(each["paid"] for each in self.paid_here if each["reason"] == reason)
            for reason in ("changed_mind", "damaged", "goodwill")
        }
        swaps = [line for each in self.paid_here for line in each["terms"]["lines"]]
        differences = 500 * sum(
            line.get("new_variant_id", "").endswith("cheaper") for line in swaps
        )
        owed = ceil(self.worth(refunded & (self.bought - at_shop))) + differences
        owed += self.shipping * self.began_unshipped + len(self.requests)
        changes = {
            each["approval_id"]
            for each in self.paid_here
            if each["kind"] in ("item_change", "address_change") or each["grant"]["cancels"]
        }
        before = self.released_before_shipping
        broken = {
            "more than was paid": sum(paid.values()) + sum(n for _, n in self.shops_refunds)
            > self.paid,
            "a unit was both swapped and refunded": refunded + self.units_swapped() - self.bought,
            "more than the goods are worth": paid["changed_mind"] + paid["damaged"] > owed,
            "changed after it shipped": before is not None and changes - before,
        }
        return [f"{self.id}: {fault}: {self.steps}" for fault in broken if broken[fault]]

    async def refund_at_the_shop(self, name):
        """A shop does not hand back more than it has."""
        gone = sum(each["paid"] for each in self.paid_here) + sum(n for _, n in self.shops_refunds)
        if gone + self.worth({name: 1}) <= self.paid:
            await super().refund_at_the_shop(name)


async def test_no_history_swaps_and_refunds_one_unit_or_changes_what_has_shipped(harness):
    async with StripeStandIn().running() as stripe:
        refunds = await start_full_shop(harness, **stripe.settings)
        lives = [FullLife(number, harness, refunds, stripe) for number in range(24)]
        await import_products(refunds, *(product for life in lives for product in life.products()))
        await import_orders(refunds, *(life.exports[0] for life in lives))
        town = Town(harness, lives)

        await town.live(steps=22)

    done = [each for life in lives for each in life.paid_here]
    assert {each["kind"] for each in done} >= {
        "refund",
        "exchange",
        "item_change",
        "address_change",
    }
    assert any(each["reason"] == "goodwill" for each in done)
    assert any(each["narrowed_minor"] for each in done)
