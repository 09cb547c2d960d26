"""Mails what a customer who has left the chat would miss: a person's reply, and each decision."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, func, insert, select

from countersign_contracts.conversation import Outcome, Speaker, is_guest
from countersign_gateway.channels.email import threads
from countersign_gateway.channels.email.outlet import Outlet
from countersign_gateway.channels.email.settings import EmailSettings
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.transcript import Conversation, Message
from countersign_gateway.tables import unseen_messages
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database, UnitOfWork

AT_ONCE = 500

_FROM_A_PERSON = (Outcome.PERSON_REPLY, Outcome.ANSWERED)
_ROW = unseen_messages.c


class Unseen:
    def __init__(self, database: Database, outlet: Outlet, settings: EmailSettings) -> None:
        self._database, self._outlet = database, outlet
        self._patience = timedelta(seconds=settings.mail_unseen_seconds)
        self._takes_answers = settings.imap_url is not None

    async def send(self, work: UnitOfWork, conversation: Conversation, message: Message) -> None:
        if _is_news(message):
            row = {"conversation_id": conversation.id, "message_id": message.id}
            due_at = func.now() + self._patience
            await work.db.execute(insert(unseen_messages).values(**row, due_at=due_at))
        elif self._takes_answers and message.role is not Speaker.CUSTOMER and message.turn_id:
            their_mail = await threads.get(work.db, message.turn_id)
            if their_mail:  # they took this turn by answering a mail
                address = conversation.customer_email
                await self._outlet.mail(work, conversation, address, [message], their_mail)

    async def note_seen(self, conversation_id: UUID, messages: Sequence[Message]) -> None:
        if news := [message.id for message in messages if _is_news(message)]:
            seen = delete(unseen_messages).filter_by(conversation_id=conversation_id)
            with suppress(NotYet):  # a needless mail is better than a broken chat
                async with self._database.transaction() as work:
                    await work.db.execute(seen.where(_ROW.message_id.in_(news)))

    async def mail_what_is_due(self) -> None:
        due = select(_ROW.conversation_id).where(_ROW.due_at <= func.now()).distinct()
        async with self._database.reading() as db:
            waiting = list(await db.scalars(due.limit(AT_ONCE)))
        for id in waiting:
            async with self._database.transaction() as work:
                if conversation := await transcript.find(work.db, id, lock=True):
                    await self._mail_all(work, conversation)

    async def _mail_all(self, work: UnitOfWork, conversation: Conversation) -> None:
        taking = delete(unseen_messages).filter_by(conversation_id=conversation.id)
        unseen = set(await work.db.scalars(taking.returning(_ROW.message_id)))
        # A guest's address is not proved, so it gets nothing about an order.
        is_proved = not is_guest(conversation.customer_email)
        messages = [
            message
            for message in await transcript.read(work.db, conversation.id)
            if message.id in unseen and (is_proved or message.outcome in _FROM_A_PERSON)
        ]
        if messages and (address := await transcript.reply_address(work.db, conversation)):
            await self._outlet.mail(work, conversation, address, messages)


def _is_news(message: Message) -> bool:
    is_unprompted = message.role is not Speaker.CUSTOMER and message.turn_id is None
    return is_unprompted and message.outcome is not Outcome.HANDOFF
