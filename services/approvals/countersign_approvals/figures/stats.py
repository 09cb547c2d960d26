"""Joins what the gateway knows of conversations to what is known here."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from pydantic_core import to_jsonable_python

from countersign_approvals.figures import money, questions, team, waits
from countersign_approvals.figures.calendar import Days
from countersign_approvals.queue.queue_items import SOURCES
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import now
from countersign_contracts.figures import (
    COUNTING_SECONDS,
    ConversationFilter,
    MessageFilter,
    Period,
)
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

LISTED_GROUPS = 20


@dataclass(frozen=True)
class Figures:
    store: Store
    gateway: Peer
    refunds: Peer
    retriever: Peer

    async def last_days(self, count: int) -> Days:
        """Today included. They are UTC days while refunds, which has the policy, is down."""
        try:
            zone = await self.refunds.ask("/time-zone", {})
        except NotYet:
            zone = "UTC"
        return Days.up_to(now(), count, zone)

    async def stats(self, count: int) -> dict[str, Any]:
        days = await self.last_days(count)
        period = days.period
        async with self.store.reading() as db:
            work = await team.since(db, period.since)
            accounts, decided = await money.count(db, period), await waits.to_decide(db, period)
            waiting = {k: await waits.in_the_queue(db, s, period.since) for k, s in SOURCES.items()}
        counted, unanswered = await asyncio.gather(
            self._ask("", period=period, team=work), self.unanswered(period)
        )
        sent = Counter[str]()
        for account in accounts:
            sent[account["currency"]] += account["minor"][money.Part.SENT]
        cost = counted["known_cost_usd"] / max(counted["conversations"], 1)
        return {
            "days": count,
            "time_zone": days.zone,
            **counted,
            "decision": decided[None],
            "daily": [
                {"day": day, **counted["daily"][number], "decision": decided[number]}
                for number, day in enumerate(days.dates)
            ],
            "money": accounts,
            "refunded_minor": dict(+sent),
            "waiting": waiting,
            "cost_per_conversation_usd": None if counted["unpriced_turns"] else cost,
            "unanswered_questions": [g.summary() for g in unanswered.groups[:LISTED_GROUPS]],
            "question_groups": {
                "count": len(unanswered.groups),
                "by_meaning": unanswered.by_meaning,
                "left_out": unanswered.left_out,
            },
        }

    async def conversations(self, period: Period, wanted: ConversationFilter, page: int) -> Any:
        async with self.store.reading() as db:
            work = await team.since(db, period.since)
        return await self._ask("/conversations", period=period, team=work, wanted=wanted, page=page)

    async def conversation(self, id: UUID) -> Any:
        """Whose it is and where it stands, or None if there is none."""
        async with self.store.reading() as db:
            work = await team.in_conversation(db, id)
        return await self._ask("/conversation", id=id, team=work)

    async def messages(self, period: Period, wanted: MessageFilter, page: int) -> Any:
        return await self._ask("/messages", period=period, wanted=wanted, page=page)

    async def unanswered(self, period: Period) -> questions.Questions:
        found = await self._ask("/unanswered", midnights=period.midnights)
        return await questions.grouped(self.retriever, found["items"], found["total"])

    async def _ask(self, path: str, **body: object) -> Any:
        patience = COUNTING_SECONDS + 5  # so that the gateway gives up first, and says why
        return await self.gateway.relay(f"/figures{path}", patience, json=to_jsonable_python(body))
