"""Follows a conversation as it changes, holding no database connection while it waits."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Speaker
from countersign_gateway.channels.web.listeners import Listeners, Progress
from countersign_gateway.conversations import transcript, turn_store
from countersign_gateway.conversations.transcript import Message
from countersign_gateway.conversations.turn_store import StoredTurn, TurnState
from countersign_gateway.identity.tokens import Visitor
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database

LOOK_AGAIN_SECONDS = 2
# Longer than most model calls, or every waiting request would read while the model works.
FIRST_LOOK_SECONDS = 8


class Feed:
    def __init__(self, database: Database, listeners: Listeners) -> None:
        self._database, self._listeners = database, listeners

    async def reply_to(self, turn: StoredTurn, seconds: float) -> Message | None:
        deadline = time.monotonic() + seconds
        with self._listeners.listening(turn.conversation_id) as listener:
            if turn.state is TurnState.RUNNING and not self._listeners.closed:
                await listener.wait(min(seconds, FIRST_LOOK_SECONDS))
            while True:
                if listener.latest and listener.latest.id == turn_store.reply_id(turn.id):
                    return listener.latest
                # The message is accepted, so an outage now must not turn into an error.
                with suppress(NotYet):
                    async with self._database.reading() as db:
                        if reply := await transcript.message(db, turn_store.reply_id(turn.id)):
                            return reply
                left = deadline - time.monotonic()
                if left <= 0 or self._listeners.closed:
                    return None
                await listener.wait(min(left, LOOK_AGAIN_SECONDS))

    async def follow(
        self, conversation_id: UUID, after: UUID | None, reader: Visitor
    ) -> AsyncIterator[Message | Progress]:
        """Every message that follows `after`, and progress, until the reader's token expires."""
        until, who = reader.expires, reader.customer
        open_turns: set[UUID | None] = set()
        await self._listeners.watch_progress()
        with self._listeners.listening(conversation_id, to_progress=True) as listener:
            while not self._listeners.closed and time.time() < until:
                try:
                    async with self._database.reading() as db:
                        fresh = await transcript.read(db, conversation_id, after)
                        if who.is_guest and not await _is_still_of(db, conversation_id, who.email):
                            return
                except NotYet:
                    await listener.wait(LOOK_AGAIN_SECONDS)
                    continue
                for message in fresh:
                    after = message.id
                    if message.role is Speaker.CUSTOMER and message.turn_id:
                        open_turns.add(message.turn_id)
                    else:
                        open_turns.discard(message.turn_id)
                    yield message
                if fresh and fresh[-1].turn_id in open_turns:
                    yield Progress(turn_id=fresh[-1].turn_id, stage="reading")
                progress = await listener.wait(min(30, until - time.time()))
                if progress and progress.turn_id in open_turns:
                    yield progress


async def _is_still_of(db: AsyncConnection, conversation_id: UUID, guest: str) -> bool:
    """Once an address is proved, what follows is not for a guest's token."""
    conversation = await transcript.find(db, conversation_id)
    return conversation is not None and conversation.is_chat_of(guest)
