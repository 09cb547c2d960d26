"""Lets a chat message in, or refuses it. What is refused is never masked, since that is costly."""

import time
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from uuid import UUID

from countersign_contracts.conversation import Customer
from countersign_gateway.conversations import transcript, turn_store
from countersign_gateway.conversations.turn_store import StoredTurn
from countersign_gateway.conversations.turns import Turns
from countersign_gateway.masking.masker import Masker
from countersign_runtime.store.database import Database
from countersign_runtime.store.write_behind import WriteBehind


class Refusal(Enum):
    NO_SUCH_CONVERSATION = auto()
    KEY_USED_FOR_ANOTHER_MESSAGE = auto()


@dataclass(frozen=True)
class RateLimited:
    wait: timedelta


Verdict = StoredTurn | Refusal | RateLimited


class Intake:
    def __init__(self, database: Database, turns: Turns, masker: Masker, per_minute: int) -> None:
        self._database, self._turns, self._masker = database, turns, masker
        self._per_minute = per_minute
        self._repeats, self._forget_repeats_at = Counter[str](), 0.0

    async def accept(
        self, customer: Customer, typed: str, conversation_id: UUID | None, key: str | None
    ) -> Verdict:
        email = customer.email
        async with self._masker.one_at_a_time(email) if self._per_minute else nullcontext():
            if self._per_minute and (early := await self._look(email, typed, conversation_id, key)):
                return early
            masked = await self._masker.mask(customer, typed)
            async with self._database.transaction() as work:
                if key or self._per_minute:
                    # Again, and under a lock, because another replica may have let one in.
                    await turn_store.lock_customer(work.db, email)
                    if earlier := await self._obstacle(work.db, email, key):
                        return _as_repeat(earlier, masked.text, conversation_id)
                conversation = (
                    await transcript.find(work.db, conversation_id, lock=True)
                    if conversation_id
                    else await transcript.start(work.db, email)
                )
                if conversation is None or not conversation.is_chat_of(email):
                    return Refusal.NO_SUCH_CONVERSATION
                turn = await self._turns.add(work, conversation, customer, masked, key)
        self._turns.expect_reply(conversation, turn)
        return turn

    async def _look(
        self, email: str, typed: str, conversation_id: UUID | None, key: str | None
    ) -> Verdict | None:
        """The verdict, if it can be told without masking."""
        async with self._database.transaction() as work:
            earlier = await self._obstacle(work.db, email, key)
            if isinstance(earlier, StoredTurn) and earlier.masked:
                return self._count_repeat(email)
            if earlier:
                return _as_repeat(earlier, typed, conversation_id)
            if conversation_id:
                conversation = await transcript.find(work.db, conversation_id)
                if conversation is None or not conversation.is_chat_of(email):
                    return Refusal.NO_SUCH_CONVERSATION
        return None

    async def _obstacle(
        self, db: WriteBehind, email: str, key: str | None
    ) -> StoredTurn | RateLimited | None:
        if key and (earlier := await turn_store.with_key(db, email, key)):
            return earlier
        wait = self._per_minute and await turn_store.wait_for_allowance(db, email, self._per_minute)
        return RateLimited(wait) if wait else None

    def _count_repeat(self, email: str) -> RateLimited | None:
        """A masked message's repeat must be masked to be compared, and leaves no turn to count."""
        moment = time.monotonic()
        if moment >= self._forget_repeats_at:
            self._repeats, self._forget_repeats_at = Counter(), moment + 60
        self._repeats[email] += 1
        if self._repeats[email] <= self._per_minute:
            return None
        return RateLimited(timedelta(seconds=self._forget_repeats_at - moment))


def _as_repeat(earlier: StoredTurn | RateLimited, text: str, conversation: UUID | None) -> Verdict:
    if isinstance(earlier, RateLimited):
        return earlier
    same = earlier.text == text and conversation in (None, earlier.conversation_id)
    return earlier if same else Refusal.KEY_USED_FOR_ANOTHER_MESSAGE
