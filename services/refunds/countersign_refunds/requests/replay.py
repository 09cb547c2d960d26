"""Tries another policy on past requests. It changes nothing."""

from collections import Counter
from datetime import datetime

from pydantic import AwareDatetime
from sqlalchemy import exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_contracts.requests import Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.kinds.kind import Entitlement, is_refusal, verdict_of
from countersign_refunds.kinds.registry import assess
from countersign_refunds.policy.policy import Policy
from countersign_refunds.store.tables import assessments, requests

# Customers' turns get in while the next rows are fetched.
_BETWEEN_PAUSES = 25


class Change(Frozen):
    order_id: str
    asked_at: AwareDatetime
    currency: str
    was: str
    was_minor: int
    would_be: str
    would_be_minor: int


class Replay(Frozen):
    requests: int
    changes: list[Change]
    cost_minor: dict[str, int]
    """By currency: how much more the policy would have offered. Negative is a saving."""
    since: AwareDatetime | None = None
    """If there were too many, only those that were asked after this were tried."""


class _Past(Frozen):
    asked_at: AwareDatetime
    purchase: Purchase
    request: Request
    verdict: str
    amount_minor: int


async def replay(db: AsyncConnection, policy: Policy, most: int | None = None) -> Replay:
    """Each request is judged on the order as it stood then, at the time when it was asked."""
    replaced = exists().where(
        requests.c.assessment_id == assessments.c.id,
        requests.c.approval_id.in_(select(requests.alias().c.replaces)),
    )
    query = (
        select(assessments)
        .where(~replaced)
        .order_by(assessments.c.order_id, assessments.c.asked_at)
    )
    if since := await _newest_left_out(db, most):
        query = query.where(assessments.c.asked_at > since)
    changes: dict[tuple[str, ...], Change] = {}
    count = 0
    async with db.stream(query) as rows:
        async for page in rows.mappings().partitions(_BETWEEN_PAUSES):
            for past in map(_Past.model_validate, page):
                count += 1
                # Asking again for the same thing, with nothing granted between, is one request.
                earlier = [str(request.approval_id) for request in past.purchase.standing]
                same = (past.purchase.order.id, past.request.model_dump_json(), *earlier)
                if change := _change(policy, past):
                    changes.setdefault(same, change)
    cost = Counter[str]()
    for change in changes.values():
        cost[change.currency] += change.would_be_minor - change.was_minor
    by_time = sorted(changes.values(), key=lambda change: change.asked_at)
    return Replay(requests=count, changes=by_time, cost_minor=cost, since=since)


async def _newest_left_out(db: AsyncConnection, most: int | None) -> datetime | None:
    if most is None:
        return None
    newest_first = select(assessments.c.asked_at).order_by(assessments.c.asked_at.desc())
    asked_at: datetime | None = await db.scalar(newest_first.offset(most).limit(1))
    return asked_at


def _change(policy: Policy, past: _Past) -> Change | None:
    assessment = assess(policy, past.purchase, past.request, past.asked_at)
    amount = assessment.amount_minor if isinstance(assessment, Entitlement) else 0
    verdict = verdict_of(assessment)
    both_allowed = not (is_refusal(verdict) or is_refusal(past.verdict))
    if amount == past.amount_minor and (both_allowed or verdict == past.verdict):
        return None
    return Change(
        order_id=past.purchase.order.id,
        asked_at=past.asked_at,
        currency=past.purchase.order.currency,
        was=past.verdict,
        was_minor=past.amount_minor,
        would_be=verdict,
        would_be_minor=amount,
    )
