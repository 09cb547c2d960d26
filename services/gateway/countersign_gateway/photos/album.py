"""Keeps a conversation's photos. Each is a message of the customer's, but no turn."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from enum import Enum, auto
from hashlib import sha256
from typing import BinaryIO
from uuid import UUID

from sqlalchemy import func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Speaker
from countersign_contracts.language import _, speaking, spoken
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.transcript import Attachment, Conversation, Message
from countersign_gateway.photos.cleaning import cleaned
from countersign_gateway.tables import attachments, conversations
from countersign_runtime.store.database import Database

PHOTO_BYTES = 15 * 2**20
PER_CONVERSATION = 20
PER_DAY = 50


class NotKept(Enum):
    NO_SUCH_CONVERSATION = auto()
    CONVERSATION_FULL = auto()
    DAY_FULL = auto()


class Album:
    def __init__(self, database: Database, messenger: Messenger) -> None:
        self._database, self._messenger = database, messenger
        # One thread, since a large photo takes a few hundred megabytes while it is decoded.
        self._decoder = ThreadPoolExecutor(1, "photos")

    async def add(self, conversation_id: UUID, upload: BinaryIO) -> Attachment | NotKept:
        """The same photo again is the same attachment, so an upload is safe to repeat."""
        clean = speaking(spoken())(cleaned)  # another thread would refuse it in English
        content = await asyncio.get_running_loop().run_in_executor(self._decoder, clean, upload)
        photo = Attachment(id=derived_id(conversation_id, sha256(content).hexdigest()))
        async with self._database.transaction() as work:
            conversation = await transcript.find(work.db, conversation_id, lock=True)
            if conversation is None:
                return NotKept.NO_SUCH_CONVERSATION
            if await transcript.message(work.db, photo.id):
                return photo
            if full := await _full(work.db, conversation):
                return full
            row = {"id": photo.id, "conversation_id": conversation_id, "content": content}
            await work.db.execute(insert(attachments), row)
            with speaking(conversation.language):
                text = _("Sent a photo.")
            message = Message(id=photo.id, role=Speaker.CUSTOMER, text=text, attachments=(photo,))
            await self._messenger.deliver(work, conversation, message)
        return photo


async def content_of(db: AsyncConnection, id: UUID, within: UUID | None = None) -> bytes | None:
    query = select(attachments.c.content).filter_by(id=id)
    content: bytes | None = await db.scalar(
        query.filter_by(conversation_id=within) if within else query
    )
    return content


async def _full(db: AsyncConnection, conversation: Conversation) -> NotKept | None:
    counts = await db.execute(
        select(
            func.count().filter(conversations.c.id == conversation.id),
            func.count().filter(attachments.c.created_at > func.now() - timedelta(days=1)),
        )
        .join_from(attachments, conversations, attachments.c.conversation_id == conversations.c.id)
        .where(conversations.c.customer_email == conversation.customer_email)
        # Or forged mail could use up a customer's photos in the chat.
        .where(conversations.c.channel == conversation.channel)
    )
    here, today = counts.one()
    if here >= PER_CONVERSATION:
        return NotKept.CONVERSATION_FULL
    return NotKept.DAY_FULL if today >= PER_DAY else None
