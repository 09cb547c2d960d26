"""Counts and lists single messages: how they ended, what they cost and how they were rated."""

from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, Select, case, func, literal, select, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.conversation import Outcome
from countersign_contracts.figures import MOST_QUESTIONS, QUOTED_CHARACTERS, MessageFilter, Period
from countersign_gateway.conversations.transcript import Rating
from countersign_gateway.figures.facts import LEAVES_A_QUESTION_OPEN
from countersign_gateway.figures.objections import ONLY_AN_OBJECTION
from countersign_gateway.tables import messages, token_days, turns
from countersign_runtime.store.counting import page_of, within

_NO_ANSWER = ("no_answer", "low_answer_confidence")
_FAILED_A_CHECK = "answer_"

_T, _M = turns.c, messages.c
_ASKED = (
    _T.id.label("turn_id"),
    *_T["conversation_id", "customer_email", "created_at", "outcome", "tokens", "cost_usd"],
    func.left(_T.text, QUOTED_CHARACTERS).label("text"),
)


def _closed_in(period: Period) -> ColumnElement[bool]:
    return within(period, _T.created_at) & _T.outcome.is_not(None)


def _rated(period: Period, rating: str) -> Select[*tuple[Any, ...]]:
    """The turns whose answers were. One that a person checked came later, and names no turn."""
    draft = turns.alias("draft")
    in_review = (
        select(draft.c.id)
        .where(draft.c.conversation_id == _M.conversation_id, draft.c.outcome == Outcome.IN_REVIEW)
        .where(draft.c.created_at <= _M.created_at)
        .order_by(draft.c.position.desc())
        .limit(1)
        .correlate(messages)
    )
    its_turn = _T.id == func.coalesce(_M.turn_id, in_review.scalar_subquery())
    rated = select(*_ASKED).join_from(messages, turns, its_turn)
    return rated.where(_M.rating == rating, within(period, _M.created_at))


async def count(db: AsyncConnection, period: Period, tokens_per_day: int) -> dict[str, Any]:
    query = select(
        *(_T.outcome, _T.handoff_reason),
        func.count().label("turns"),
        func.count().filter(_T.injection).label("injections"),
        func.count().filter(_T.tokens > 0).label("with_a_model"),
        func.sum(_T.tokens).label("tokens"),
        func.sum(_T.cost_usd).label("cost"),
        func.count().filter(_T.cost_usd.is_(None)).label("unpriced"),
    ).group_by(_T.outcome, _T.handoff_reason)
    groups = (await db.execute(query.where(_closed_in(period)))).all()
    outcomes, reasons = Counter[str](), Counter[str]()
    for group in groups:
        outcomes[group.outcome] += group.turns
        if group.handoff_reason:
            reasons[group.handoff_reason] += group.turns
    used_today = await db.scalar(select(token_days.c.tokens).filter_by(day=now().date()))
    return {
        "turns": outcomes.total(),
        "outcomes": dict(outcomes.most_common()),
        "handoff_reasons": dict(reasons.most_common()),
        "ratings": {
            rating: await db.scalar(_rated(period, rating).with_only_columns(func.count()))
            for rating in Rating
        },
        "blocked_attempts": sum(group.injections for group in groups),
        "model_turns": sum(group.with_a_model for group in groups),
        "tokens": sum(group.tokens for group in groups),
        "known_cost_usd": sum(group.cost or 0 for group in groups),
        "unpriced_turns": sum(group.unpriced for group in groups),
        "budget": {"used_today": used_today or 0, "per_day": tokens_per_day},
    }


async def listed(
    db: AsyncConnection, period: Period, wanted: MessageFilter, page: int
) -> dict[str, Any]:
    """Newest first."""
    query = select(*_ASKED).where(_closed_in(period))
    if wanted.only == "injection":
        query = query.where(_T.injection)
    elif wanted.only == "model":
        query = query.where(_T.tokens > 0)
    elif wanted.only:
        query = _rated(period, wanted.only)
    for column, value in wanted.model_dump(exclude={"only"}, exclude_none=True).items():
        query = query.where(_T[column] == value)
    return await page_of(db, query.order_by(_T.created_at.desc(), _T.id), page)


async def unanswered(db: AsyncConnection, period: Period) -> dict[str, Any]:
    """The newest questions that the help center failed, and how many there are in all."""
    # Not EXISTS, for which Postgres would read every message that there has ever been.
    only_suggested = (
        select(func.bool_or(LEAVES_A_QUESTION_OPEN & _M.rating.is_(None)))
        .where(_M.conversation_id == _T.conversation_id, _M.turn_id == _T.id)
        .scalar_subquery()
    )
    failed = (
        _T.handoff_reason.in_(_NO_ANSWER)
        | _T.handoff_reason.startswith(_FAILED_A_CHECK, autoescape=True)
        | (_T.outcome.in_((Outcome.SUGGESTED, Outcome.ANSWERED)) & only_suggested)
    )
    asks_in_vain = case((failed, ~_T.text.regexp_match(ONLY_AN_OBJECTION, flags="i")))
    of_the_help_center = _M.outcome.in_((Outcome.ANSWERED, Outcome.SUGGESTED))
    every = union_all(
        select(*_ASKED, literal(False).label("rated_badly")).where(
            _closed_in(period), asks_in_vain
        ),
        _rated(period, Rating.NOT_HELPFUL).add_columns(literal(True)).where(of_the_help_center),
    ).subquery()
    newest = select(every).order_by(every.c.created_at.desc(), every.c.turn_id)
    return await page_of(db, newest, 1, size=MOST_QUESTIONS)
