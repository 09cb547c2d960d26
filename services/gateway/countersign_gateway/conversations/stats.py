"""How conversations have gone, by UTC day."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sqlalchemy import Date, cast, exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.conversation import Outcome
from countersign_gateway.tables import conversations, token_days, turns

NO_ANSWER = "no_answer"
LISTED_QUESTIONS = 20
_FOR_A_PERSON = {Outcome.HANDOFF, Outcome.IN_REVIEW}


async def of_conversations(db: AsyncConnection, days: int, tokens_per_day: int) -> dict[str, Any]:
    today = now().date()
    first = today - timedelta(days=days - 1)
    since = datetime.combine(first, time.min, UTC)
    day = cast(turns.c.created_at, Date)
    groups = (
        await db.execute(
            select(
                day.label("day"),
                turns.c.outcome,
                turns.c.handoff_reason,
                func.count().label("turns"),
                func.count().filter(turns.c.injection).label("injections"),
                func.sum(turns.c.tokens).label("tokens"),
                func.sum(turns.c.cost_usd).label("cost"),
                func.count().filter(turns.c.cost_usd.is_(None)).label("unpriced"),
            )
            .where(turns.c.created_at >= since, turns.c.outcome.is_not(None))
            .group_by(day, turns.c.outcome, turns.c.handoff_reason)
        )
    ).all()
    outcomes, reasons = Counter[str](), Counter[str]()
    by_day = Counter[tuple[date, bool]]()
    for group in groups:
        outcomes[group.outcome] += group.turns
        by_day[group.day, group.outcome in _FOR_A_PERSON] += group.turns
        if group.handoff_reason:
            reasons[group.handoff_reason] += group.turns

    begun = exists().where(turns.c.conversation_id == conversations.c.id)
    started = (
        await db.scalar(select(func.count()).where(conversations.c.created_at >= since, begun)) or 0
    )
    total, for_a_person = outcomes.total(), sum(outcomes[outcome] for outcome in _FOR_A_PERSON)
    unpriced = sum(group.unpriced for group in groups)
    known_cost = sum(group.cost or 0 for group in groups)
    used_today = await db.scalar(select(token_days.c.tokens).where(token_days.c.day == today))
    return {
        "conversations": started,
        "turns": total,
        "answered_share": (total - for_a_person) / total if total else None,
        "handed_off_share": for_a_person / total if total else None,
        "outcomes": dict(outcomes.most_common()),
        "handoff_reasons": dict(reasons.most_common()),
        "blocked_attempts": sum(group.injections for group in groups),
        "tokens": sum(group.tokens for group in groups),
        "known_cost_usd": known_cost,
        "unpriced_turns": unpriced,
        "cost_per_conversation_usd": None if unpriced else known_cost / max(started, 1),
        "budget": {"used_today": used_today or 0, "per_day": tokens_per_day},
        "daily": [
            {"day": each, "answered": by_day[each, False], "handed_off": by_day[each, True]}
            for each in (first + timedelta(days=n) for n in range(days))
        ],
        "unanswered_questions": await _unanswered(db, since),
    }


async def _unanswered(db: AsyncConnection, since: datetime) -> list[dict[str, Any]]:
    asked, latest = func.count(), func.max(turns.c.created_at)
    rows = await db.execute(
        select(func.left(func.min(turns.c.text), 300).label("question"), asked.label("asked"))
        .where(turns.c.created_at >= since)
        .where((turns.c.handoff_reason == NO_ANSWER) | (turns.c.outcome == Outcome.SUGGESTED))
        .group_by(func.lower(turns.c.text))
        .order_by(asked.desc(), latest.desc())
        .limit(LISTED_QUESTIONS)
    )
    return [dict(row) for row in rows.mappings()]
