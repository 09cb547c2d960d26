"""Token budgets. A turn's allowance is taken out before it runs, so turns cannot overshoot."""

from collections.abc import Sequence

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Step
from countersign_gateway.conversations.settings import ConversationSettings
from countersign_gateway.conversations.turn_store import StoredTurn
from countersign_gateway.quotas import DAY, Quota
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
        self._of_network = Quota("model tokens of a network", settings.guest_tokens_per_day, DAY)
        self._of_guests = Quota("model tokens of all guests", settings.tokens_per_day // 2, DAY)

    async def reserve(self, db: AsyncConnection, turn: StoredTurn, conversation_spent: int) -> int:
        wanted = min(self._per_turn, self._per_conversation - conversation_spent)
        if wanted <= 0 or turn.submission:
            return 0
        excess = min(wanted, max(0, await _add_to_day(db, turn, wanted) - self._per_day))
        allowed = wanted - excess
        if _is_a_guests(turn):
            allowed = await self._within_guests_share(db, turn.network, allowed)
        if allowed < wanted:
            await _add_to_day(db, turn, allowed - wanted)
        return allowed

    async def settle(
        self, db: AsyncConnection, turn: StoredTurn, steps: Sequence[Step] | None
    ) -> int:
        """Returns what the turn is charged: with no steps to say, its whole allowance."""
        used = turn.token_allowance if steps is None else sum(step.tokens for step in steps)
        if used != turn.token_allowance:
            await _add_to_day(db, turn, used - turn.token_allowance)
            if _is_a_guests(turn):
                await self._of_guests.give_back(db, "", turn.token_allowance - used)
            if turn.network:
                await self._of_network.give_back(db, turn.network, turn.token_allowance - used)
        return used

    async def _within_guests_share(
        self, db: AsyncConnection, network: str | None, wanted: int
    ) -> int:
        of_guests = await self._of_guests.take_up_to(db, "", wanted)
        if not network:
            return of_guests
        allowed = await self._of_network.take_up_to(db, network, of_guests)
        if allowed < of_guests:
            await self._of_guests.give_back(db, "", of_guests - allowed)
        return allowed


def _is_a_guests(turn: StoredTurn) -> bool:
    """Anyone can send a mail, so its sender counts as a guest too."""
    return bool(turn.network) or not turn.proven


async def _add_to_day(db: AsyncConnection, turn: StoredTurn, tokens: int) -> int:
    """Returns the day's new total."""
    total = await db.execute(_ADD, {"day": turn.created_at.date(), "tokens": tokens})
    return int(total.scalar_one())
