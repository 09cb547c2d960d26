"""Turns: each is a customer's message, queued, then running, then closed by its reply."""

from collections.abc import Sequence
from enum import StrEnum
from uuid import UUID

from pydantic import AwareDatetime
from sqlalchemy import Executable, bindparam, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen, derived_id, now
from countersign_contracts.conversation import Customer, Reply, Step
from countersign_gateway.conversations.submission import Confirmation, Submission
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
    submission: Submission | Confirmation | None = None
    """From a form. The text then only puts it in words."""
    proven: bool = True
    network: str | None = None
    """Of a guest in the chat, whose model tokens count against it."""
    trace: dict[str, str]
    state: TurnState = TurnState.QUEUED
    created_at: AwareDatetime
    expires_at: AwareDatetime | None = None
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
).order_by(turns.c.position)
_ADD = insert(turns)
_CHANGE = update(turns).where(turns.c.id == bindparam("turn"))


async def add(db: AsyncConnection, turn: StoredTurn) -> None:
    await db.execute(_ADD, vars(turn) | turn.model_dump(mode="json", include={"submission"}))


async def unfinished(db: AsyncConnection, conversation_id: UUID) -> list[StoredTurn]:
    """In order: the running turn if there is one, then those that wait for it."""
    return await _read(db, _UNFINISHED, id=conversation_id)


async def get(db: AsyncConnection, id: UUID) -> StoredTurn | None:
    return next(iter(await _read(db, _TURNS.where(turns.c.id == id))), None)


async def expired(db: AsyncConnection) -> list[StoredTurn]:
    query = _TURNS.where(turns.c.state == TurnState.RUNNING, turns.c.expires_at < now())
    return await _read(db, query.limit(500))


async def mark_running(db: AsyncConnection, turn: StoredTurn) -> None:
    change = turn.model_dump(include={"state", "expires_at", "token_allowance"})
    await db.execute(_CHANGE, {"turn": turn.id, **change})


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
    await db.execute(_CHANGE, {"turn": turn.id, **change})


def _cost(steps: Sequence[Step], tokens: int) -> float | None:
    """None if any of the tokens has no known price."""
    priced = [s for s in steps if s.usage and s.usage.cost_usd is not None]
    if sum(step.tokens for step in priced) < tokens:
        return None
    return sum(step.usage.cost_usd or 0 for step in priced if step.usage)


async def _read(db: AsyncConnection, query: Executable, **values: object) -> list[StoredTurn]:
    return [StoredTurn.model_validate(row) for row in (await db.execute(query, values)).mappings()]
