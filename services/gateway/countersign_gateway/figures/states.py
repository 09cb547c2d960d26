"""Counts and lists conversations. Both read the same rows, so a list is as long as its figure."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Subquery, func, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.figures import ConversationFilter, Period, State, Team
from countersign_gateway.conversations.transcript import OPENING_CHARACTERS
from countersign_gateway.figures import facts
from countersign_gateway.figures.rules import REASON, RULE_FOR, state_of
from countersign_gateway.tables import conversations, turns
from countersign_runtime.store.counting import day_of, page_of, times, times_in, within

_C = conversations.c


def _classed(which: ColumnElement[bool], *more: ColumnElement[Any]) -> Subquery:
    judged = (
        select(
            *(*_C["id", "customer_email", "channel", "created_at"], *more),
            REASON.label("reason"),
            facts.is_quiet.label("is_quiet"),
            facts.was_handed_over.label("was_handed_over"),
            facts.agent_seconds.label("agent_seconds"),
            facts.person_seconds.label("person_seconds"),
        )
        .select_from(facts.WITH_FACTS)
        .where(which)
        .cte("judged")
        .prefix_with("MATERIALIZED")  # or the rules would run again for each use of `reason`
    )
    return select(judged, state_of(judged.c.reason, judged.c.is_quiet).label("state")).subquery()


def _awaits_a_person(classed: Subquery) -> ColumnElement[bool]:
    return classed.c.was_handed_over & classed.c.person_seconds.is_(None)


async def count(db: AsyncConnection, period: Period, team: Team) -> dict[str, Any]:
    classed = _classed(within(period, _C.created_at), day_of(period, _C.created_at).label("day"))
    row = classed.c
    query = select(
        *(row.day, row.state, row.reason),
        func.count().label("count"),
        func.count().filter(_awaits_a_person(classed)).label("awaited"),
        *times(row.agent_seconds, "agent"),
        *times(row.person_seconds, "person"),
    ).group_by(
        func.grouping_sets(
            tuple_(), tuple_(row.day), tuple_(row.day, row.state), tuple_(row.state, row.reason)
        )
    )
    rows = (await db.execute(query, facts.values_of(team))).mappings()
    groups = {(group["day"], group["state"], group["reason"]): dict(group) for group in rows}

    def counted(day: int | None, state: State | None, reason: str | None = None) -> int:
        return int(groups.get((day, state, reason), {}).get("count", 0))

    def replies(day: int | None) -> dict[str, Any]:
        return {by: times_in(groups.get((day, None, None), {}), by) for by in ("agent", "person")}

    reasons = [
        {"state": state, "reason": reason, "says": rule.says, "count": number}
        for state in State
        for reason, rule in RULE_FOR.items()
        if (number := counted(None, state, reason))
    ]
    return {
        "conversations": counted(None, None),
        "states": {
            state: sum(each["count"] for each in reasons if each["state"] is state)
            for state in State
        },
        "reasons": reasons,
        "first_reply": replies(None) | {"awaited": groups[None, None, None]["awaited"]},
        "daily": [
            {"states": {state: counted(day, state) for state in State}, "first_reply": replies(day)}
            for day in range(len(period.midnights) - 1)
        ],
    }


async def listed(
    db: AsyncConnection, period: Period, team: Team, wanted: ConversationFilter, page: int
) -> dict[str, Any]:
    """Newest first, or slowest first if it is about a reply."""
    classed = _classed(within(period, _C.created_at))
    query = select(classed).filter_by(**wanted.model_dump(exclude={"reply"}, exclude_none=True))
    if wanted.reply == "awaited":
        query = query.where(_awaits_a_person(classed))
    elif wanted.reply:
        seconds = classed.c[f"{wanted.reply}_seconds"]
        query = query.where(seconds.is_not(None)).order_by(seconds.desc())
    query = query.order_by(classed.c.created_at.desc(), classed.c.id)
    found = await page_of(db, query, page, facts.values_of(team))
    openings = await _openings(db, [item["id"] for item in found["items"]])
    for item in found["items"]:
        item |= {"says": RULE_FOR[item["reason"]].says, "opening": openings.get(item["id"], "")}
    return found


async def one(db: AsyncConnection, id: UUID, team: Team) -> dict[str, Any] | None:
    """None if the agent was asked nothing in it."""
    rows = await db.execute(select(_classed(_C.id == id)), facts.values_of(team))
    row = rows.mappings().first()
    return {**row, "says": RULE_FOR[row["reason"]].says} if row else None


async def _openings(db: AsyncConnection, ids: list[UUID]) -> dict[UUID, str]:
    first = (
        select(func.left(turns.c.text, OPENING_CHARACTERS))
        .where(turns.c.conversation_id == _C.id)
        .order_by(turns.c.position)
        .limit(1)
    )
    rows = await db.execute(select(_C.id, first.scalar_subquery()).where(_C.id.in_(ids)))
    return dict(rows.all())
