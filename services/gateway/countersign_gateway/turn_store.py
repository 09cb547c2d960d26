"""Turns: each is a customer's message, queued, then running, then closed by its reply."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from uuid import UUID

from pydantic import AwareDatetime
from sqlalchemy import Executable, bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen, derived_id, now
from countersign_contracts.conversation import Customer, Reply, Step, Turn
from countersign_gateway.tables import turns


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


def reply_id(turn_id: UUID) -> UUID:
    """The id of the message that closes a turn."""
    return derived_id(turn_id, "closing message")


_TURNS = select(*(turns.c[name] for name in StoredTurn.model_fields))
_UNFINISHED = _TURNS.where(
    turns.c.conversation_id == bindparam("id"), turns.c.state != TurnState.CLOSED
).order_by(turns.c.created_at)
_ADD = insert(turns).returning(turns.c.created_at)
_UPDATE = update(turns).where(turns.c.id == bindparam("turn_id"))


async def add(db: AsyncConnection, turn: StoredTurn) -> StoredTurn:
    # The database's clock orders turns, since replicas' clocks can differ.
    row = turn.model_dump(exclude={"created_at"}) | {"masked": list(turn.masked)}
    return turn.model_copy(update={"created_at": await db.scalar(_ADD, row)})


async def unfinished(db: AsyncConnection, conversation_id: UUID) -> list[StoredTurn]:
    """In order: the running turn if there is one, then those that wait for it."""
    return await _read(db, _UNFINISHED, id=conversation_id)


async def with_key(db: AsyncConnection, email: str, key: str) -> StoredTurn | None:
    query = _TURNS.where(turns.c.customer_email == email, turns.c.idempotency_key == key)
    return next(iter(await _read(db, query)), None)


async def expired(db: AsyncConnection) -> list[StoredTurn]:
    query = _TURNS.where(turns.c.state == TurnState.RUNNING, turns.c.expires_at < now())
    return await _read(db, query.limit(500))


async def mark_running(db: AsyncConnection, turn: Turn) -> None:
    change = turn.model_dump(include={"expires_at", "token_allowance"})
    await db.execute(_UPDATE, {"turn_id": turn.id, "state": TurnState.RUNNING, **change})


async def mark_closed(
    db: AsyncConnection, turn: StoredTurn, reply: Reply, steps: Sequence[Step], tokens: int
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
    await db.execute(_UPDATE, {"turn_id": turn.id, **change})


def _cost(steps: Sequence[Step], tokens: int) -> float | None:
    """None if any of the tokens has no known price."""
    priced = [s for s in steps if s.usage and s.usage.cost_usd is not None]
    if sum(step.tokens for step in priced) < tokens:
        return None
    return sum(step.usage.cost_usd or 0 for step in priced if step.usage)


async def lock_customer(db: AsyncConnection, email: str) -> None:
    """Until the transaction ends, no other replica can accept a message from this customer."""
    await db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(email, 0))))


async def wait_for_allowance(db: AsyncConnection, email: str, per_minute: int) -> timedelta | None:
    """How long until the customer has sent fewer than `per_minute` in the last minute."""
    frees_in = turns.c.created_at + timedelta(minutes=1) - func.clock_timestamp()
    wait: timedelta | None = await db.scalar(
        select(frees_in)
        .where(turns.c.customer_email == email)
        .order_by(turns.c.created_at.desc())
        .offset(per_minute - 1)
        .limit(1)
    )
    return wait if wait and wait > timedelta() else None


async def _read(db: AsyncConnection, query: Executable, **values: object) -> list[StoredTurn]:
    return [StoredTurn.model_validate(row) for row in (await db.execute(query, values)).mappings()]
