"""Customers and staff, who retry as real clients do and note what they were promised."""

import asyncio
from collections import Counter
from itertools import count
from pathlib import Path

import httpx2

from countersign_cli import demo
from countersign_cli.commands.articles import import_articles
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from tests.support.full_shop import FULL_POLICY
from tests.support.shop import bearer

ATTEMPTS = 5


class Traffic:
    def __init__(self, rig, provider, journeys):
        self._rig, self._provider = rig, provider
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
        self.done, self.received = [], []
        """The approval's id, each time that the shop did a task or took in a return."""
        self.retries = Counter()

    def open_shop(self):
        operator, journeys = self._rig.operator, self._journeys.values()
        operator.call(REFUNDS, "PUT", "/policy", json={"toml": FULL_POLICY})
        self._provider.load(operator, journeys)
        import_articles(operator, Path(demo.__file__).parent / "articles")
        self._reviewer, self._clerk = (
            operator.call(APPROVALS, "POST", "/reviewers", json=person)["token"]
            for person in ({"name": "rae", "role": "lead"}, {"name": "sam", "role": "reviewer"})
        )
        self._tokens = {}
        emails = [journey.email for journey in journeys]
        for start in range(0, len(emails), 100):
            some = emails[start : start + 100]
            self._tokens |= zip(some, operator.customer_tokens(some), strict=True)

    async def travel(self, journey, after_seconds):
        await asyncio.sleep(after_seconds)
        self.begun.append(journey)
        asides = [self._say(journey, "aside", journey.aside)] if journey.aside else []
        ask = self._offer_goodwill if journey.kind == "goodwill" else self._ask
        await asyncio.gather(ask(journey), *asides)
        self._withdrawing.discard(journey.order_id)

    async def review(self):
        """Decides whatever is pending, until it is cancelled."""
        while True:
            pending = await self._listed("/v1/approvals?status=pending")
            await asyncio.gather(
                asyncio.sleep(0.3),
                *(self._decide(one) for one in pending if one["order_id"] not in self._withdrawing),
            )

    async def keep_shop(self):
        """Does each task that is listed and takes in each return, until it is cancelled."""
        while True:
            tasks, returns = [
                await self._listed(f"/v1/payouts?status={status}")
                for status in ("to_send", "awaiting_return")
            ]
            await asyncio.gather(
                asyncio.sleep(0.5),
                *map(self._do, tasks),
                *(
                    self._mark(self.received, "/v1/approvals/{id}/received", payout)
                    for payout in returns
                    if not payout["received_by"]
                ),
            )

    async def _listed(self, path):
        page = await self._send(APPROVALS, path, self._reviewer)
        return page.raise_for_status().json()["items"]

    async def _do(self, task):
        is_money = self._provider.pays_by_hand(task, self._journeys[task["order_id"]])
        await self._mark([] if is_money else self.done, "/v1/payouts/{id}/sent", task)

    async def _mark(self, noted, path, payout):
        noted.append(payout["id"])
        response = await self._send(APPROVALS, path.format_map(payout), self._clerk, {})
        if response.status_code != 409:  # as a retry gets, when the first answer was lost
            response.raise_for_status()

    async def _ask(self, journey):
        handoffs = 0
        for attempt in count():
            if journey.kind == "booking":
                request = f"Please cancel {journey.order_id} and refund me"
                reply = await self._say(journey, f"ask-{attempt}", request)
            else:
                reply = await self._turn(journey, f"ask-{attempt}", "/v1/requests", journey.form)
            handoffs += reply["outcome"] == "handoff"
            if reply["outcome"] == "shop_unavailable":
                await asyncio.sleep(2)
            elif reply["outcome"] != "handoff" or handoffs == ATTEMPTS:
                break
        if journey.fate in ("withdraw", "race"):
            await self._withdraw(journey, reply)

    async def _withdraw(self, journey, reply):
        talk = {"conversation_id": reply["conversation_id"]}
        if journey.kind == "booking":
            await self._say(journey, "withdraw", "Please withdraw my refund request", **talk)
        elif id := reply.get("approval_id"):
            await self._turn(journey, "withdraw", f"/v1/requests/{id}/withdraw", talk)

    async def _offer_goodwill(self, journey):
        reply = await self._say(journey, "ask", f"What is the status of {journey.order_id}?")
        body = journey.form | {"conversation_id": reply["conversation_id"]}
        once = {"Idempotency-Key": journey.order_id}
        (await self._send(APPROVALS, "/v1/approvals", self._clerk, body, once)).raise_for_status()

    async def _say(self, journey, purpose, text, **fields):
        return await self._turn(journey, purpose, "/v1/chat", {"message": text} | fields)

    async def _turn(self, journey, purpose, path, body):
        key, token = f"{journey.order_id}-{purpose}", self._tokens[journey.email]
        while True:
            response = await self._send(GATEWAY, path, token, body, {"Idempotency-Key": key})
            reply = response.raise_for_status().json()
            self.accepted.add((key, reply["turn_id"]))
            if response.status_code == 200:
                return reply
            self.retries["202"] += 1
            await asyncio.sleep(1)

    async def _decide(self, approval):
        path = f"/v1/approvals/{approval['id']}/decision"
        journey = self._journeys[approval["order_id"]]
        decision = journey.decision(approval)
        response = await self._send(APPROVALS, path, self._reviewer, decision)
        if response.status_code != 409:
            response.raise_for_status()
            approved = decision["action"] == "approve"
            self.decided[approval["id"]] = journey.owed_minor if approved else None

    async def _send(self, service, path, token, body=None, headers=None):
        """Tries each replica in turn until one gives a real answer."""
        for attempt in count(next(self._requests)):
            replica = self._rig.replicas[attempt % len(self._rig.replicas)]
            try:
                response = await self.http.request(
                    "GET" if body is None else "POST",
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
