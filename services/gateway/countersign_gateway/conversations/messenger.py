"""Adds a message to the transcript, and passes it to the channel that the conversation is on."""

from collections.abc import Sequence
from typing import Protocol
from uuid import UUID

from countersign_contracts.conversation import Focus
from countersign_contracts.team import HandoffRequested
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.transcript import CHAT, Conversation, Message
from countersign_runtime.store.database import UnitOfWork


class Channel(Protocol):
    """Both calls come under the conversation's lock, and take effect only if `work` commits."""

    async def send(self, work: UnitOfWork, conversation: Conversation, message: Message) -> None:
        """Shows a message of the transcript, which may be the customer's own."""

    async def hand_off(
        self, work: UnitOfWork, conversation: Conversation, event: HandoffRequested
    ) -> None:
        """Brings a person, and sets `conversation.held` if that silences the agent."""


class BeyondTheChat(Protocol):
    """Reaches a customer who has left the chat."""

    async def send(self, work: UnitOfWork, conversation: Conversation, message: Message) -> None:
        """Gets every message of a chat, as its channel does."""

    async def note_seen(self, conversation_id: UUID, messages: Sequence[Message]) -> None: ...


async def hand_to_the_console(
    work: UnitOfWork, conversation: Conversation, event: HandoffRequested
) -> None:
    work.emit(event)
    if event.handoff.silences_agent:
        await transcript.hold(work.db, conversation)


class Messenger:
    def __init__(self) -> None:
        self.channels: dict[str, Channel] = {}
        self.beyond_the_chat: BeyondTheChat | None = None

    async def deliver(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        message: Message,
        focus: Focus | None = None,
    ) -> None:
        message = message.model_copy(update={"language": conversation.language})
        await transcript.add(work.db, conversation, message, focus)
        await self._channel(conversation).send(work, conversation, message)
        if self.beyond_the_chat and conversation.channel == CHAT:
            await self.beyond_the_chat.send(work, conversation, message)

    async def deliver_once(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        message: Message,
        focus: Focus | None = None,
    ) -> None:
        """For news that may come again under the same id."""
        if not await transcript.message(work.db, message.id):
            await self.deliver(work, conversation, message, focus)

    async def hand_off(
        self, work: UnitOfWork, conversation: Conversation, event: HandoffRequested
    ) -> None:
        await self._channel(conversation).hand_off(work, conversation, event)

    async def note_seen(self, conversation_id: UUID, messages: Sequence[Message]) -> None:
        """The chat has shown them to the customer."""
        if self.beyond_the_chat:
            await self.beyond_the_chat.note_seen(conversation_id, messages)

    def _channel(self, conversation: Conversation) -> Channel:
        """If its own has been switched off, its handoffs still reach the console."""
        return self.channels.get(conversation.channel) or self.channels[CHAT]
