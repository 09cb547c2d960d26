"""Token budgets. A turn's allowance is taken out before it runs, so turns cannot overshoot."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.postgresql import insert

from countersign_contracts.conversation import Step
from countersign_gateway.settings import GatewaySettings
from countersign_gateway.tables import token_days, turns
from countersign_gateway.turn_store import StoredTurn
from countersign_runtime.store.direct import as_sql
from countersign_runtime.store.write_behind import WriteBehind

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


class Budget:
    def __init__(self, settings: GatewaySettings) -> None:
        self._per_turn = settings.tokens_per_turn
        self._per_conversation = settings.tokens_per_conversation
        self._per_day = settings.tokens_per_day

    async def reserve(self, db: WriteBehind, turn: StoredTurn, *, first: bool) -> int:
        """The caller holds the conversation's lock."""
        if not self._per_turn:
            return 0
        spent = 0 if first else await db.scalar(_SPENT, {"conversation": turn.conversation_id})
        wanted = max(0, min(self._per_turn, self._per_conversation - int(spent or 0)))
        [day] = await db.rows(_RESERVE, {"on": _day(turn), "wanted": wanted})
        excess = min(wanted, max(0, int(day["tokens"]) - self._per_day))
        await _add(db, turn, -excess)
        return wanted - excess

    async def settle(self, db: WriteBehind, turn: StoredTurn, steps: Sequence[Step] | None) -> int:
        """Returns the tokens charged. With no steps to say what was used, that is all of them."""
        used = turn.token_allowance if steps is None else sum(step.tokens for step in steps)
        await _add(db, turn, used - turn.token_allowance)
        return used


async def _add(db: WriteBehind, turn: StoredTurn, tokens: int) -> None:
    if tokens:
        await db.rows(_ADD, {"on": _day(turn), "more": tokens})


def _day(turn: StoredTurn) -> date:
    return turn.created_at.date()
