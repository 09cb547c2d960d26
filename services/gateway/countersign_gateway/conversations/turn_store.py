"""Turns: each is a customer's message, queued, then running, then closed by its reply."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from functools import lru_cache
from uuid import UUID

from pydantic import AwareDatetime
from sqlalchemy import Executable, bindparam, literal_column, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen, derived_id, now
from countersign_contracts.conversation import Customer, Reply, Step, Turn
from countersign_gateway.tables import turns
from countersign_runtime.store.direct import as_sql
from countersign_runtime.store.write_behind import WriteBehind


class TurnState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    CLOSED = "closed"


class StoredTurn(Frozen):
    id: UUID
    conversation_id: UUID
    customer_email: str
    vip: bool
    idempotency_key: str | None
    text: str
    masked: tuple[str, ...]
    """The kinds of data that were taken out of the text."""
    trace: dict[str, str]
    state: TurnState = TurnState.QUEUED
    created_at: AwareDatetime
    token_allowance: int = 0

    @property
    def customer(self) -> Customer:
        return Customer(email=self.customer_email, vip=self.vip)


@lru_cache(maxsize=256)
def reply_id(turn_id: UUID) -> UUID:
    """The id of the message that closes a turn."""
    return derived_id(turn_id, "closing message")


_TURNS = select(*(turns.c[name] for name in StoredTurn.model_fields))
_UNFINISHED = _TURNS.where(
    turns.c.conversation_id == bindparam("id"), turns.c.state != TurnState.CLOSED
).order_by(turns.c.position)
_WITH_KEY = as_sql(
    _TURNS.where(
        turns.c.customer_email == bindparam("email"), turns.c.idempotency_key == bindparam("key")
    )
)
_LOCK_CUSTOMER = "SELECT pg_advisory_xact_lock(hashtextextended(%(email)s, 0))"
_NTH_LATEST = as_sql(
    select(turns.c.created_at)
    .where(turns.c.customer_email == bindparam("email"))
    .order_by(turns.c.created_at.desc())
    .offset(bindparam("newer"))
    .limit(literal_column("1"))
)


async def add(db: WriteBehind, turn: StoredTurn) -> None:
    await db.later("insert", turns, vars(turn))


async def unfinished(db: AsyncConnection, conversation_id: UUID) -> list[StoredTurn]:
    """In order: the running turn if there is one, then those that wait for it."""
    return await _read(db, _UNFINISHED, id=conversation_id)


async def with_key(db: WriteBehind, email: str, key: str) -> StoredTurn | None:
    rows = await db.rows(_WITH_KEY, {"email": email, "key": key})
    return StoredTurn.model_validate(rows[0]) if rows else None


async def expired(db: AsyncConnection) -> list[StoredTurn]:
    query = _TURNS.where(turns.c.state == TurnState.RUNNING, turns.c.expires_at < now())
    return await _read(db, query.limit(500))


async def mark_running(db: WriteBehind, turn: Turn) -> None:
    change = {"expires_at": turn.expires_at, "token_allowance": turn.token_allowance}
    await db.later("update", turns, {"id": turn.id, "state": TurnState.RUNNING, **change})


async def mark_closed(
    db: WriteBehind, turn: StoredTurn, reply: Reply, steps: Sequence[Step], tokens: int
) -> None:
    change = {
        "state": TurnState.CLOSED,
        "closed_at": now(),
        "outcome": reply.outcome,
        "handoff_reason": reply.handoff.reason if reply.handoff else None,
        "steps": [step.model_dump(mode="json", exclude_defaults=True) for step in steps],
        "tokens": tokens,
        "cost_usd": _cost(steps, tokens),
        "injection": any(step.result.get("injection") for step in steps),
    }
    await db.later("update", turns, {"id": turn.id, **change})


def _cost(steps: Sequence[Step], tokens: int) -> float | None:
    """None if any of the tokens has no known price."""
    priced = [s for s in steps if s.usage and s.usage.cost_usd is not None]
    if sum(step.tokens for step in priced) < tokens:
        return None
    return sum(step.usage.cost_usd or 0 for step in priced if step.usage)


async def lock_customer(db: WriteBehind, email: str) -> None:
    """Until the transaction ends, no other replica can accept a message from this customer."""
    await db.rows(_LOCK_CUSTOMER, {"email": email})


async def wait_for_allowance(db: WriteBehind, email: str, per_minute: int) -> timedelta | None:
    """How long until the customer has sent fewer than `per_minute` in the last minute."""
    counted = await db.rows(_NTH_LATEST, {"email": email, "newer": per_minute - 1})
    wait = counted[0]["created_at"] + timedelta(minutes=1) - now() if counted else timedelta()
    return wait if wait > timedelta() else None


async def _read(db: AsyncConnection, query: Executable, **values: object) -> list[StoredTurn]:
    return [StoredTurn.model_validate(row) for row in (await db.execute(query, values)).mappings()]
