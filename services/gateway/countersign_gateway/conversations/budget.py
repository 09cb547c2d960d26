"""Token budgets. A turn's allowance is taken out before it runs, so turns cannot overshoot."""

from collections.abc import Sequence

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Step
from countersign_gateway.conversations.settings import ConversationSettings
from countersign_gateway.conversations.turn_store import StoredTurn
from countersign_gateway.tables import token_days

_ADD = (
    insert(token_days)
    .on_conflict_do_update(
        index_elements=["day"],
        set_={"tokens": token_days.c.tokens + insert(token_days).excluded.tokens},
    )
    .returning(token_days.c.tokens)
)


class Budget:
    """The day's row stays locked until the commit, so callers lock the conversation first."""

    def __init__(self, settings: ConversationSettings) -> None:
        self._per_turn = settings.tokens_per_turn
        self._per_conversation = settings.tokens_per_conversation
        self._per_day = settings.tokens_per_day

    async def reserve(self, db: AsyncConnection, turn: StoredTurn, conversation_spent: int) -> int:
        wanted = min(self._per_turn, self._per_conversation - conversation_spent)
        if wanted <= 0 or turn.submission:
            return 0
        excess = min(wanted, max(0, await _add_to_day(db, turn, wanted) - self._per_day))
        if excess:
            await _add_to_day(db, turn, -excess)
        return wanted - excess

    async def settle(
        self, db: AsyncConnection, turn: StoredTurn, steps: Sequence[Step] | None
    ) -> int:
        """Returns what the turn is charged: with no steps to say, its whole allowance."""
        used = turn.token_allowance if steps is None else sum(step.tokens for step in steps)
        if used != turn.token_allowance:
            await _add_to_day(db, turn, used - turn.token_allowance)
        return used


async def _add_to_day(db: AsyncConnection, turn: StoredTurn, tokens: int) -> int:
    """Returns the day's new total."""
    total = await db.execute(_ADD, {"day": turn.created_at.date(), "tokens": tokens})
    return int(total.scalar_one())
