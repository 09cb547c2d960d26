"""What each customer has ordered and will ask for, and what the reviewer will say to it."""

from dataclasses import dataclass
from itertools import cycle

from tests.support import shop
from tests.support.full_shop import COAT, HOME, OFFICE, request, swap

KINDS = ("booking", "exchange", "booking", "address_change", "booking", "goodwill")
KINDS += ("booking", "some_lines", "booking", "on_receipt", "booking")
TASKS = ("exchange", "address_change")
# `race` has the customer withdraw while the reviewer approves.
FATES = ("approve",) * 5 + ("lower", "lower", "reject", "withdraw", "race")
QUESTIONS = (
    "How long does shipping take?",
    "Which payment methods do you accept?",
    "How do I reset my password?",
    "Do you assemble furniture?",
)
_LEFT_OUT_MINOR = 700


@dataclass(frozen=True)
class Journey:
    number: int
    kind: str
    price_minor: int
    fate: str
    aside: str | None
    """Said in a conversation of its own."""

    @property
    def order_id(self):
        return _order_id(self.number)

    @property
    def email(self):
        return f"customer-{self.number}@example.com"

    @property
    def reference(self):
        return f"pi_{self.number}"

    @property
    def order(self):
        id, price = self.order_id, _major(self.price_minor)
        paid, item = price, shop.line("Chair", price, id="wanted")
        match self.kind:
            case "booking":
                order = shop.booking(id, price)
            case "exchange":
                order, paid = shop.delivered(id, COAT), COAT["unit_price"]
            case "address_change":
                order = shop.order(id, "pending", item, shipping_address=HOME)
            case "some_lines":
                order = shop.delivered(id, item, shop.line("Mug", _major(_LEFT_OUT_MINOR)))
                paid = _major(self.price_minor + _LEFT_OUT_MINOR)
            case "goodwill" | "on_receipt":
                order = shop.delivered(id, item | {"category": "furniture"})
        payment = {"method": "card", "amount": paid, "reference": self.reference}
        return order | {"customer_email": self.email, "payments": [payment]}

    @property
    def form(self):
        id = self.order_id
        match self.kind:
            case "exchange":
                asked = swap("s", order_id=id)
            case "address_change":
                asked = request("address_change", order_id=id, address=OFFICE)
            case "goodwill":
                fields = {"reason": "goodwill", "amount_minor": self.owed_minor, "note": "Late"}
                return {"order_id": id} | fields
            case _:
                asked = request(order_id=id)
        return asked.model_dump(mode="json")

    @property
    def owed_minor(self):
        """If it is approved. Worked out here, so that the services are not taken at their word."""
        if self.fate == "lower":
            return self.price_minor // 2
        others = {"exchange": 1000, "address_change": 0, "goodwill": self.price_minor // 3}
        return others.get(self.kind, self.price_minor)

    def decision(self, approval):
        approve, reject = ({"action": each, "note": "Checked"} for each in ("approve", "reject"))
        if self.fate == "reject":
            return reject
        if self.fate == "lower":
            return approve | {"amount_minor": self.owed_minor}
        if self.kind == "some_lines":
            # A customer who asks again after a handoff can open a request for just the rest.
            ids = {line["name"]: line["line_id"] for line in approval["terms"]["lines"]}
            chair = [{"line_id": ids.get("Chair"), "quantity": 1}]
            return approve | {"lines": chair} if "Chair" in ids else reject
        return approve


def plan(random, requests, kinds):
    journeys = []
    for number, kind in zip(range(requests), cycle(kinds)):
        asides = (random.choice(QUESTIONS), f"What is the status of {_order_id(number)}?", None)
        aside = random.choices(asides, weights=(1, 1, 2))[0]
        fate = random.choice([fate for fate in FATES if _can_befall(fate, kind)])
        if kind not in kinds[:number]:
            fate = "approve"  # so that even a short run sees each kind through
        journeys.append(Journey(number, kind, random.randrange(1000, 30000), fate, aside))
    return journeys


def _can_befall(fate, kind):
    if kind == "goodwill":
        return fate in ("approve", "reject")
    return fate != "lower" or kind == "booking"


def _order_id(number):
    return f"BK-{10_000 + number}"


def _major(minor):
    return "{}.{:02}".format(*divmod(minor, 100))
