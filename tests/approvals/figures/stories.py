"""Conversations on a real gateway and approvals, with the test as the services that reply."""

import html
import re
from dataclasses import dataclass
from uuid import uuid4

from countersign_contracts.conversation import (
    Choice,
    Citation,
    Draft,
    Focus,
    Handoff,
    Intent,
    Outcome,
    Reply,
    ReplyReady,
    Step,
)
from countersign_contracts.refunds import RefundSettled
from countersign_contracts.topology import GATEWAY
from tests.support import eventually, shop

A_PERSON = (Choice(label="Talk to a person"),)
YOURE_WELCOME = Reply(outcome=Outcome.SMALLTALK, text="You're welcome!")
OFF_TOPIC = Reply(outcome=Outcome.OUT_OF_SCOPE, text="I can't help with that here.")
SUGGESTED = Reply(outcome=Outcome.SUGGESTED, text="These may help.", choices=A_PERSON)
IN_REVIEW = Reply(
    outcome=Outcome.IN_REVIEW,
    text="One moment.",
    draft=Draft(text="Yes.", sources=(), confidence=1),
)


def answer(article="shipping", section="Where", **fields):
    citation = Citation(article_id=article, title=article.title(), section=section)
    return Reply(outcome=Outcome.ANSWERED, text="We do.", citations=(citation,), **fields)


def about(order, outcome="order_status", asks=False):
    awaiting = Intent(route="refund_request", confidence=1) if asks else None
    focus = Focus(order_ids=(order,), awaiting=awaiting)
    return Reply(outcome=outcome, text=f"About {order}.", focus=focus)


def handoff(reason):
    return Reply.handing_off("Passed on.", Handoff(reason=reason))


def step(**result):
    return Step(service="classifier", name="classify", latency_ms=1, result=result)


@dataclass
class Support:
    harness: object
    gateway: object
    approvals: object

    @classmethod
    async def start(cls, harness, refunds=None, retriever=None, **settings):
        gateway = await shop.start_gateway(harness, refunds, reply_wait_seconds=0.001, **settings)
        approvals = await shop.start_approvals(harness, refunds, gateway, retriever)
        added = await approvals.internal.post("/reviewers", json={"name": "rae", "role": "admin"})
        login = {"name": "rae", "password": added.json()["password"]}
        (await approvals.public.post("/v1/session", json=login)).raise_for_status()
        approvals.public.headers.update(shop.bearer(added.json()["token"]))
        return cls(harness, gateway, approvals)

    def talk(self, headers=None):
        return Talk(self, headers or shop.as_customer(f"{uuid4().hex[:8]}@example.com"))

    async def get(self, path, **query):
        return (await self.approvals.public.get(path, params=query or None)).raise_for_status()

    async def post(self, path, **body):
        (await self.approvals.public.post(path, json=body)).raise_for_status()

    async def stats(self, **query):
        return (await self.get("/v1/stats", **query)).json()

    async def rows(self, link):
        """Those of a figure's list, from every page."""
        rows = []
        while link:
            page = (await self.get(link)).text
            rows += re.findall(r"<tr>\s*<td>.*?</tr>", page, re.DOTALL)
            more = re.search(r'rel="next" href="([^"]+)"', page)
            link = more and link.partition("?")[0] + html.unescape(more[1])
        return rows

    async def approved(self, amount_minor=12000, decision=None, **fields):
        request = await self.requested(amount_minor, **fields)
        await self.decide(request, "approve", **decision or {})
        return request

    async def requested(self, amount_minor=12000, **fields):
        await self.harness.publish(request := shop.approval_request(amount_minor, **fields))
        url = f"/v1/approvals/{request.approval_id}"

        async def arrived():
            return (await self.approvals.public.get(url)).is_success

        await eventually(arrived)
        return request

    async def decide(self, request, action, **more):
        await self.post(f"/v1/approvals/{request.approval_id}/decision", action=action, **more)

    async def settle(self, request, status, **fields):
        facts = request.model_dump(exclude={"id"}) | {"revision": 1} | fields
        await self.harness.publish(RefundSettled(status=status, **facts))

    async def item_of(self, kind, conversation_id):
        async def opened():
            items = (await self.get(f"/v1/{kind}")).json()["items"]
            return [each for each in items if each["conversation_id"] == conversation_id]

        return f"/v1/{kind}/{(await eventually(opened))[0]['id']}"

    async def let_pass(self, interval, conversation_id=None):
        """Moves what the gateway has into the past."""
        for table, key in (("conversations", "id"), ("turns", None), ("messages", None)):
            await self.harness.sql(
                GATEWAY,
                f"UPDATE {table} SET created_at = created_at - %(by)s::interval "
                f"WHERE coalesce({key or 'conversation_id'} = %(id)s::uuid, true)",
                {"by": interval, "id": conversation_id},
            )


@dataclass
class Talk:
    support: Support
    headers: dict
    id: str | None = None
    last: dict | None = None

    def anew(self):
        return Talk(self.support, self.headers)

    async def say(self, text, reply=None, *steps):
        body = {"message": text, "conversation_id": self.id}
        sent = await self.support.gateway.public.post("/v1/chat", json=body, headers=self.headers)
        self.id, turn = sent.raise_for_status().json()["conversation_id"], sent.json()["turn_id"]
        if reply:
            ready = ReplyReady(conversation_id=self.id, turn_id=turn, reply=reply, steps=steps)
            await self.support.harness.publish(ready)
            await self.hears(lambda message: message["turn_id"] == turn and message["outcome"])
        return self

    async def hears(self, is_it):
        async def heard():
            return list(filter(is_it, await self.transcript()))

        self.last = (await eventually(heard))[-1]

    async def transcript(self):
        url = f"/v1/conversations/{self.id}"
        return (await self.support.gateway.public.get(url, headers=self.headers)).json()["messages"]

    async def rate(self, rating, message_id=None):
        url = f"/v1/conversations/{self.id}/messages/{message_id or self.last['id']}/rating"
        client = self.support.gateway.public
        return await client.post(url, json={"rating": rating}, headers=self.headers)

    async def ask_for_a_refund(self, order, **fields):
        await self.say(f"Refund {order}", about(order, "refund_pending"))
        return await self.support.requested(conversation_id=self.id, order_id=order, **fields)
