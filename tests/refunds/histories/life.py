"""A random life of an order, judged by books that share no arithmetic with the product."""

import asyncio
from collections import Counter
from fractions import Fraction
from itertools import count
from math import ceil
from random import Random

from countersign_contracts.clauses import Act
from countersign_contracts.refunds import (
    ApprovalDecided,
    ApprovalRequested,
    PayoutControlsChanged,
    PayoutReported,
)
from tests.support.shop import (
    classified,
    command_for,
    delivered,
    import_orders,
    line,
)
from tests.support.waiting import eventually

SEED = 1
REPORTS = ("refunded", "refunded_in_all", "refunds", "dashboard")
REQUESTS = """
    SELECT r.*, p.status AS payout, p.amount_minor AS paid, p.provider, p.provider_refund_id
    FROM requests r LEFT JOIN payouts p USING (approval_id) ORDER BY r.position
"""


def major(minor):
    return f"{minor // 100}.{minor % 100:02}"


def units_of(requests):
    units = Counter()
    for listed in (each for request in requests for each in request["terms"]["lines"]):
        units[listed["line_id"]] += listed["quantity"]
    return units


class Life:
    """One order: what its customer, its reviewers and its shop do, and the shop's own books."""

    def __init__(self, number, harness, refunds, stripe):
        self.harness, self.refunds, self.stripe = harness, refunds, stripe
        self.dice = dice = Random(f"{SEED} {number}")
        self.id, self.email = f"H-{100 + number}", f"h{number}@example.com"
        self.report = REPORTS[number % 4]
        self.cancels = dice.random() < 0.5
        self.prices = {name: dice.randint(1000, 9000) for name in ("lamp", "rug", "vase")}
        self.bought = Counter({name: dice.randint(1, 3) for name in self.prices})
        self.goods = sum(self.prices[name] * self.bought[name] for name in self.prices)
        self.discount, self.shipping = dice.choice([0, 777]), dice.choice([0, 950])
        self.paid = self.goods - self.discount + self.shipping
        self.charge = f"pi_{number}" if self.report == "dashboard" else None
        stripe.charged[self.charge] = self.paid
        self.shops_refunds, self.requests, self.steps = [], [], []
        self.exports = [self.export()]

    def worth(self, units):
        listed = sum(self.prices[name] * n for name, n in units.items())
        return Fraction(listed * (self.goods - self.discount), self.goods)

    def export(self):
        lines = [line(n, major(p), id=n, quantity=self.bought[n]) for n, p in self.prices.items()]
        payment = {"method": "card", "amount": major(self.paid), "reference": self.charge}
        order = delivered(self.id, *lines, customer_email=self.email, payments=[payment])
        order |= {"discount": major(self.discount), "shipping": major(self.shipping)}
        own = sum(amount for _, amount in self.shops_refunds)
        sent = [request for request in self.requests if request["payout"] == "succeeded"]
        listed = [
            {"id": f"r{n}", "amount": major(amount), "lines": [{"line_id": name, "quantity": 1}]}
            for n, (name, amount) in enumerate(self.shops_refunds)
        ] + [{"id": str(r["approval_id"]), "amount": major(r["paid"])} for r in sent]
        figures = {
            "refunded": major(own),
            "refunded_in_all": major(own + sum(request["paid"] for request in sent)),
            "refunds": listed,
        }
        if self.report in figures:
            order[self.report] = figures[self.report]
        return order | ({"status": "pending", "delivered_at": None} if self.cancels else {})

    def having(self, field, *values):
        return [request for request in self.requests if request[field] in values]

    @property
    def paid_here(self):
        return self.having("payout", "submitted", "pending", "to_send", "succeeded")

    def units_paid_here(self):
        return units_of(request for request in self.paid_here if request["kind"] == "refund")

    def moves(self):
        waiting, unsent = self.having("state", "pending"), self.having("payout", "to_send")
        at_stripe = [r for r in self.having("payout", "succeeded") if r["provider"] == "stripe"]
        moves = [(self.ask, [None])] * 4 + [(self.approve, waiting)] * 4 + [(self.send, unsent)] * 2
        moves += [(self.reject, waiting), (self.withdraw, waiting), (self.call_off, unsent)]
        moves += [(self.fail, at_stripe), (self.import_an_old_export, self.exports)]
        moves += [(self.refund_at_the_shop, sorted(self.unrefunded()))]
        return moves

    async def step(self):
        move, subjects = self.dice.choice([(move, some) for move, some in self.moves() if some])
        self.steps.append(move.__name__)
        await move(self.dice.choice(subjects))

    def unrefunded(self):
        return self.bought - self.units_paid_here() - Counter(n for n, _ in self.shops_refunds)

    async def ask(self, what):
        what = what or self.dice.choice(
            [*(f"one more {name}" for name in self.prices), "everything"]
        )
        await self.harness.publish(classified(f"Refund {what} from {self.id}", email=self.email))

    async def approve(self, request):
        await self.harness.publish(command_for(self.event(request)))

    async def reject(self, request, status="rejected"):
        await self.harness.publish(ApprovalDecided(**dict(self.event(request)), status=status))

    async def confirm_withdrawal(self, request):
        await self.reject(request, "withdrawn")

    async def withdraw(self, request):
        text, act = f"Forget the refund for {self.id}", Act.WITHDRAW
        await self.harness.publish(classified(text, act=act, email=self.email))

    async def send(self, request, sent=True):
        await self.harness.publish(PayoutReported(**request, sent=sent))

    async def call_off(self, request):
        await self.send(request, sent=False)

    async def fail(self, request):
        (refund,) = (r for r in self.stripe.refunds if r["id"] == request["provider_refund_id"])
        refund["status"] = "failed"
        await self.stripe.notify(self.refunds, "refund.failed", refund)

    async def refund_at_the_shop(self, name):
        amount = int(self.worth({name: 1}))
        self.shops_refunds.append((name, amount))
        if self.charge:
            self.stripe.refund(self.charge, amount)
        self.exports.append(self.export())
        await self.import_an_old_export(self.exports[-1])
        if self.dice.random() < 0.5:
            await self.import_an_old_export(self.exports[0])

    async def import_an_old_export(self, export):
        (await import_orders(self.refunds, export)).raise_for_status()

    def event(self, request):
        return ApprovalRequested(**request, customer_email=self.email, rule="", breakdown=[])

    def faults(self, *, finished=False):
        here = sum(request["paid"] for request in self.paid_here)
        at_shop = Counter(name for name, _ in self.shops_refunds)
        in_all = here + sum(amount for _, amount in self.shops_refunds)
        units = self.units_paid_here()
        owed = self.worth(units & (self.bought - at_shop))
        # A payout can fail after shipping has gone back with the last of its siblings.
        all_gone = not self.unrefunded() or self.having("payout", "failed")
        shipping = self.shipping if self.cancels and all_gone else 0
        whole = self.paid - (0 if self.cancels else self.shipping)
        rounding = len(self.requests) + len(self.shops_refunds)
        broken = {
            "more than was paid": in_all > self.paid,
            "a unit was paid twice": units - self.bought or here > ceil(owed) + shipping + rounding,
            "an item was short-changed": here < owed - rounding
            and not self.having("payout", "failed"),
            "not all was paid in the end": finished and not 0 <= whole - in_all <= len(at_shop) * 3,
        }
        return [
            f"{self.id}: {fault} ({here} here): {self.steps}" for fault in broken if broken[fault]
        ]


class Town:
    """Moves many lives on a step at a time, and waits until refunds has dealt with each step."""

    def __init__(self, harness, lives):
        self.harness, self.lives, self._revisions = harness, lives, count(1)

    def each(self, move, field, value):
        return [getattr(life, move)(r) for life in self.lives for r in life.having(field, value)]

    def faults(self, **when):
        return [fault for life in self.lives for fault in life.faults(**when)]

    def states(self, field="state"):
        return {request[field] for life in self.lives for request in life.requests}

    async def live(self, steps, paused=range(6, 10)):
        for step in range(steps):
            if step in (paused.start, paused.stop):
                await self._pause(step in paused)
            await self.play(life.step() for life in self.lives)
            assert not self.faults()
        assert not await self.harness.dead_letters("refunds")

    async def play(self, moves):
        await asyncio.gather(*moves)
        await eventually(self._nothing_on_its_way, 60)
        rows = await self.harness.sql("refunds", REQUESTS)
        for life in self.lives:
            life.requests = [row for row in rows if row["order_id"] == life.id]
        if taken_back := self.each("confirm_withdrawal", "state", "withdrawing"):
            await self.play(taken_back)

    async def _nothing_on_its_way(self):
        await self.harness.settled()
        return not await self.harness.sql("refunds", "SELECT id FROM deliveries")

    async def _pause(self, paused):
        change = PayoutControlsChanged(paused=paused, daily_caps={}, revision=next(self._revisions))
        await self.play([self.harness.publish(change)])
        while not paused and "held" in self.states("payout"):
            await self.play([])
