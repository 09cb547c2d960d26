"""Token budgets. A turn's allowance is taken out before it runs, so turns cannot overshoot.

The day's total changes outside the turn's transaction, or every turn would queue for its row. It
rises before the commit and falls after it, so a failure between the two only counts too much.
"""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import structlog
from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Step
from countersign_gateway.conversations.settings import ConversationSettings
from countersign_gateway.conversations.turn_store import StoredTurn
from countersign_gateway.tables import token_days, turns
from countersign_runtime.failures import NotYet, describe
from countersign_runtime.store.database import UnitOfWork
from countersign_runtime.store.direct import Direct, as_sql

log = structlog.get_logger(__name__)

_SPENT = select(func.sum(turns.c.tokens)).where(
    turns.c.conversation_id == bindparam("conversation")
)
_RESERVE = as_sql(
    insert(token_days)
    .values(day=bindparam("on"), tokens=bindparam("wanted"))
    .on_conflict_do_update(
        index_elements=["day"],
        set_={"tokens": token_days.c.tokens + insert(token_days).excluded.tokens},
    )
    .returning(token_days.c.tokens)
)
_ADD = as_sql(
    update(token_days)
    .where(token_days.c.day == bindparam("on"))
    .values(tokens=token_days.c.tokens + bindparam("more"))
)


class Unused(NamedTuple):
    """What a closing turn gives back, once that is committed."""

    day: date
    tokens: int


def charged(turn: StoredTurn, steps: Sequence[Step] | None) -> int:
    """With no steps to say what was used, that is the whole allowance."""
    return turn.token_allowance if steps is None else sum(step.tokens for step in steps)


class Budget:
    def __init__(self, direct: Direct, settings: ConversationSettings) -> None:
        self._direct = direct
        self._per_turn = settings.tokens_per_turn
        self._per_conversation = settings.tokens_per_conversation
        self._per_day = settings.tokens_per_day

    async def reserve(
        self, db: AsyncConnection, turn: StoredTurn, *, first: bool, freed: Unused | None
    ) -> int:
        """The caller holds the conversation's lock, and `freed` is from the same transaction."""
        if not self._per_turn:
            return 0
        spent = 0 if first else await db.scalar(_SPENT, {"conversation": turn.conversation_id})
        wanted = max(0, min(self._per_turn, self._per_conversation - int(spent or 0)))
        day = _day(turn)
        [row] = await self._direct.rows(_RESERVE, {"on": day, "wanted": wanted})
        total = int(row["tokens"]) - (freed.tokens if freed and freed.day == day else 0)
        excess = min(wanted, max(0, total - self._per_day))
        await self._give_back(Unused(day, excess))
        return wanted - excess

    def settle(self, work: UnitOfWork, turn: StoredTurn, used: int) -> Unused:
        unused = Unused(_day(turn), turn.token_allowance - used)
        work.after_commit.append(partial(self._give_back, unused))
        return unused

    async def _give_back(self, unused: Unused) -> None:
        try:
            if unused.tokens:
                await self._direct.rows(_ADD, {"on": unused.day, "more": -unused.tokens})
        except NotYet as error:
            log.warning("unused tokens stay counted", tokens=unused.tokens, reason=describe(error))


def _day(turn: StoredTurn) -> date:
    return turn.created_at.date()
