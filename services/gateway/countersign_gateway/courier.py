"""Gets a message to the customer, by whichever channel their conversation is on."""

from typing import Protocol

from countersign_contracts.conversation import Focus, HandoffRequested, Speaker
from countersign_gateway import transcript
from countersign_gateway.listeners import Listeners
from countersign_gateway.transcript import Conversation, Message
from countersign_runtime.store.database import UnitOfWork


class Channel(Protocol):
    """A help desk that has its own customers' window, and its own queue for people."""

    async def send(
        self, work: UnitOfWork, conversation: Conversation, message: Message
    ) -> None: ...

    async def hand_off(self, work: UnitOfWork, event: HandoffRequested) -> None: ...


class Courier:
    def __init__(self, listeners: Listeners) -> None:
        self._listeners = listeners
        self.channels: dict[str, Channel] = {}

    async def deliver(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        message: Message,
        focus: Focus | None = None,
    ) -> None:
        await transcript.add(work.db, conversation, message, focus)
        if not conversation.is_new:  # nobody knows its id yet
            self._listeners.wake_after(work, conversation.id, message)
        channel = self.channels.get(conversation.channel)
        if channel and message.role is not Speaker.CUSTOMER:
            await channel.send(work, conversation, message)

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
        if channel := self.channels.get(conversation.channel):
            await channel.hand_off(work, event)
            current = await transcript.find(work.db, conversation.id)
            conversation.held = current is not None and current.held
            return
        work.emit(event)
        if event.handoff.silences_agent:
            await transcript.hold(work.db, conversation)
