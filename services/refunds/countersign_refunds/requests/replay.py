"""Tries another policy on past requests. It changes nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from pydantic import AwareDatetime
from sqlalchemy import exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_contracts.requests import Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.kinds.kind import Entitlement, is_for_a_person, is_refusal, verdict_of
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


class Effect(Replay):
    for_a_person: int
    """How many changes are not in the cost, since nobody knows what a person would give."""
    since: AwareDatetime | None
    """If there were too many, only those that were asked after this were tried."""


class _Past(Frozen):
    asked_at: AwareDatetime
    purchase: Purchase
    request: Request
    verdict: str
    amount_minor: int


class _Outcome(NamedTuple):
    verdict: str
    amount_minor: int


async def replay(db: AsyncConnection, policy: Policy) -> Replay:
    """Compared with what each request was offered at the time."""
    count, changes = await _compare(db, _as_offered, policy)
    return Replay(requests=count, changes=changes, cost_minor=_cost(changes))


async def effect_of_edit(db: AsyncConnection, old: Policy, new: Policy, most: int) -> Effect:
    """Both are tried on the newest requests, so that earlier edits count for nothing."""
    newest_first = select(assessments.c.asked_at).order_by(assessments.c.asked_at.desc())
    since = await db.scalar(newest_first.offset(most).limit(1))
    count, changes = await _compare(db, partial(_under, old), new, since)
    priced = [c for c in changes if not (is_for_a_person(c.was) or is_for_a_person(c.would_be))]
    return Effect(
        requests=count,
        changes=changes,
        cost_minor=_cost(priced),
        for_a_person=len(changes) - len(priced),
        since=since,
    )


async def _compare(
    db: AsyncConnection,
    baseline: Callable[[_Past], _Outcome],
    policy: Policy,
    since: datetime | None = None,
) -> tuple[int, list[Change]]:
    """How many requests were tried, and those that differ, oldest first."""
    replaced = exists().where(
        requests.c.assessment_id == assessments.c.id,
        requests.c.approval_id.in_(select(requests.alias().c.replaces)),
    )
    query = (
        select(assessments)
        .where(~replaced)
        .order_by(assessments.c.order_id, assessments.c.asked_at)
    )
    if since:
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
                if change := _change(past, baseline(past), _under(policy, past)):
                    changes.setdefault(same, change)
    return count, sorted(changes.values(), key=lambda change: change.asked_at)


def _as_offered(past: _Past) -> _Outcome:
    return _Outcome(past.verdict, past.amount_minor)


def _under(policy: Policy, past: _Past) -> _Outcome:
    """Judged on the order as it stood then, at the time when it was asked."""
    assessment = assess(policy, past.purchase, past.request, past.asked_at)
    amount = assessment.amount_minor if isinstance(assessment, Entitlement) else 0
    return _Outcome(verdict_of(assessment), amount)


def _change(past: _Past, old: _Outcome, new: _Outcome) -> Change | None:
    both_allowed = not (is_refusal(old.verdict) or is_refusal(new.verdict))
    if old == new or (both_allowed and old.amount_minor == new.amount_minor):
        return None
    return Change(
        order_id=past.purchase.order.id,
        asked_at=past.asked_at,
        currency=past.purchase.order.currency,
        was=old.verdict,
        was_minor=old.amount_minor,
        would_be=new.verdict,
        would_be_minor=new.amount_minor,
    )


def _cost(changes: Iterable[Change]) -> Counter[str]:
    cost = Counter[str]()
    for change in changes:
        cost[change.currency] += change.would_be_minor - change.was_minor
    return cost
