"""Token budgets. A turn's allowance is taken out before it runs, so turns cannot overshoot."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Step
from countersign_gateway.settings import GatewaySettings
from countersign_gateway.tables import token_days, turns
from countersign_gateway.turn_store import StoredTurn


class Budget:
    def __init__(self, settings: GatewaySettings) -> None:
        self._per_turn = settings.tokens_per_turn
        self._per_conversation = settings.tokens_per_conversation
        self._per_day = settings.tokens_per_day

    async def reserve(self, db: AsyncConnection, turn: StoredTurn) -> int:
        """The caller holds the conversation's lock."""
        if not self._per_turn:
            return 0
        its_turns = turns.c.conversation_id == turn.conversation_id
        spent = await db.scalar(select(func.sum(turns.c.tokens)).where(its_turns))
        wanted = max(0, min(self._per_turn, self._per_conversation - int(spent or 0)))
        adding = insert(token_days).values(day=_day(turn), tokens=wanted)
        total = await db.execute(
            adding.on_conflict_do_update(
                index_elements=["day"], set_={"tokens": token_days.c.tokens + wanted}
            ).returning(token_days.c.tokens)
        )
        excess = min(wanted, max(0, total.scalar_one() - self._per_day))
        await _add(db, turn, -excess)
        return wanted - excess

    async def settle(
        self, db: AsyncConnection, turn: StoredTurn, steps: Sequence[Step] | None
    ) -> int:
        """Returns the tokens charged. With no steps to say what was used, that is all of them."""
        used = turn.token_allowance if steps is None else sum(step.tokens for step in steps)
        await _add(db, turn, used - turn.token_allowance)
        return used


async def _add(db: AsyncConnection, turn: StoredTurn, tokens: int) -> None:
    if tokens:
        this_day = token_days.c.day == _day(turn)
        await db.execute(
            update(token_days).where(this_day).values(tokens=token_days.c.tokens + tokens)
        )


def _day(turn: StoredTurn) -> date:
    return turn.created_at.date()
