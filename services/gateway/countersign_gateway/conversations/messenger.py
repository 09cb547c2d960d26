"""Adds a message to the transcript, and passes it to the channel that the conversation is on."""

from typing import Protocol

from countersign_contracts.conversation import Focus, HandoffRequested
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


class Messenger:
    def __init__(self) -> None:
        self.channels: dict[str, Channel] = {}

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

    def _channel(self, conversation: Conversation) -> Channel:
        """If its own has been switched off, its handoffs still reach the console."""
        return self.channels.get(conversation.channel) or self.channels[CHAT]
