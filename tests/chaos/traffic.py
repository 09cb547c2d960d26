"""Customers and a reviewer, who retry as real clients do and note what they were promised."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import httpx2

from countersign_cli import demo
from countersign_cli.commands.articles import import_articles
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from tests.support.shop import POLICY, bearer
from tests.support.stripe_stand_in import paid_by_card

# `race` has the customer withdraw while the reviewer approves.
FATES = ("approve",) * 5 + ("lower", "lower", "reject", "withdraw", "race")
QUESTIONS = (
    "How long does shipping take?",
    "Which payment methods do you accept?",
    "How do I reset my password?",
    "Do you assemble furniture?",
)
ATTEMPTS = 5


@dataclass(frozen=True)
class Journey:
    number: int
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
        price = "{}.{:02}".format(*divmod(self.price_minor, 100))
        return paid_by_card(self.order_id, price, self.reference, customer_email=self.email)

    @property
    def decision(self):
        if self.fate == "lower":
            return {"action": "approve", "amount_minor": self.price_minor // 2, "note": "Half"}
        return {"action": "reject" if self.fate == "reject" else "approve", "note": "Checked"}


def plan(random, refunds):
    journeys = []
    for number in range(refunds):
        asides = (random.choice(QUESTIONS), f"What is the status of {_order_id(number)}?", None)
        aside = random.choices(asides, weights=(1, 1, 2))[0]
        journeys.append(Journey(number, random.randrange(1000, 30000), random.choice(FATES), aside))
    return journeys


def _order_id(number):
    return f"BK-{10_000 + number}"


class Traffic:
    def __init__(self, rig, journeys):
        self._rig = rig
        self._journeys = {journey.order_id: journey for journey in journeys}
        self._withdrawing = {j.order_id for j in journeys if j.fate == "withdraw"}
        self._requests = count()
        self.http = httpx2.AsyncClient(
            trust_env=False,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        )
        self.begun = []
        self.accepted = set()
        """The key and the turn of each message that a gateway said it had."""
        self.decided = {}
        """The amount, or None, of each decision that approvals said it had recorded."""
        self.retries = Counter()

    def open_shop(self, stripe):
        operator, journeys = self._rig.operator, self._journeys.values()
        # Far more than was paid, so that the provider would not hide a second refund by refusing.
        stripe.charged |= {journey.reference: 10 * journey.price_minor for journey in journeys}
        operator.call(REFUNDS, "PUT", "/policy", json={"toml": POLICY})
        orders = "\n".join(json.dumps(journey.order) for journey in journeys)
        operator.call(REFUNDS, "POST", "/orders", content=orders, timeout=None)
        import_articles(operator, Path(demo.__file__).parent / "articles")
        lead = operator.call(APPROVALS, "POST", "/reviewers", json={"name": "rae", "role": "lead"})
        self._reviewer, self._tokens = lead["token"], {}
        emails = [journey.email for journey in journeys]
        for start in range(0, len(emails), 100):
            some = emails[start : start + 100]
            self._tokens |= zip(some, operator.customer_tokens(some), strict=True)

    async def travel(self, journey, after_seconds):
        await asyncio.sleep(after_seconds)
        self.begun.append(journey)
        asides = [self._say(journey, "aside", journey.aside)] if journey.aside else []
        await asyncio.gather(self._ask_for_refund(journey), *asides)
        self._withdrawing.discard(journey.order_id)

    async def review(self):
        """Decides whatever is pending, until it is cancelled."""
        while True:
            page = await self._send(APPROVALS, "/v1/approvals?status=pending", self._reviewer)
            pending = page.raise_for_status().json()["items"]
            await asyncio.gather(
                asyncio.sleep(0.3),
                *(self._decide(one) for one in pending if one["order_id"] not in self._withdrawing),
            )

    async def _ask_for_refund(self, journey):
        request = f"Please cancel {journey.order_id} and refund me"
        for attempt in range(ATTEMPTS):
            reply = await self._say(journey, f"refund-{attempt}", request)
            if reply["outcome"] != "handoff":
                break
        if journey.fate in ("withdraw", "race"):
            withdrawal = "Please withdraw my refund request"
            await self._say(journey, "withdraw", withdrawal, reply["conversation_id"])

    async def _say(self, journey, purpose, text, conversation_id=None):
        key, token = f"{journey.order_id}-{purpose}", self._tokens[journey.email]
        body = {"message": text, "conversation_id": conversation_id}
        while True:
            response = await self._send(GATEWAY, "/v1/chat", token, body, {"Idempotency-Key": key})
            reply = response.raise_for_status().json()
            self.accepted.add((key, reply["turn_id"]))
            if response.status_code == 200:
                return reply
            self.retries["202"] += 1
            await asyncio.sleep(1)

    async def _decide(self, approval):
        path = f"/v1/approvals/{approval['id']}/decision"
        decision = self._journeys[approval["order_id"]].decision
        response = await self._send(APPROVALS, path, self._reviewer, decision)
        if response.status_code != 409:
            response.raise_for_status()
            amount = decision.get("amount_minor", approval["amount_minor"])
            self.decided[approval["id"]] = amount if decision["action"] == "approve" else None

    async def _send(self, service, path, token, body=None, headers=None):
        """Tries each replica in turn until one gives a real answer."""
        for attempt in count(next(self._requests)):
            replica = self._rig.replicas[attempt % len(self._rig.replicas)]
            try:
                response = await self.http.request(
                    "POST" if body else "GET",
                    replica.public_url(service) + path,
                    json=body,
                    headers=bearer(token) | (headers or {}),
                    timeout=30 if service is GATEWAY else 5,
                )
            except httpx2.TransportError:
                self.retries["no answer"] += 1
            else:
                if response.status_code < 500 and response.status_code != 429:
                    break
                self.retries[str(response.status_code)] += 1
            await asyncio.sleep(0.5)
        return response
