"""Conversations and their messages.

Whoever adds a message holds the conversation's row lock, so positions commit in order and a
reader that resumes after one never misses another.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Self
from uuid import UUID, uuid4

from pydantic import AwareDatetime, Field
from pydantic_core import to_jsonable_python
from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen, now
from countersign_contracts.conversation import (
    Choice,
    Citation,
    Focus,
    Outcome,
    Reply,
    RequestInReply,
    Speaker,
    is_guest,
)
from countersign_contracts.language import ENGLISH, _
from countersign_gateway.tables import conversations, messages

CHAT = "chat"
LISTED_CONVERSATIONS = 50
OPENING_CHARACTERS = 120


@dataclass
class Conversation:
    id: UUID
    customer_email: str
    held: bool = False
    """A person has the conversation, so the agent is silent."""
    language: str = ENGLISH
    channel: str = CHAT
    is_new: bool = False

    def is_chat_of(self, email: str) -> bool:
        return self.channel == CHAT and self.customer_email == email


class Attachment(Frozen):
    id: UUID


class Rating(StrEnum):
    HELPFUL = "helpful"
    NOT_HELPFUL = "not_helpful"


class Message(Frozen):
    id: UUID
    turn_id: UUID | None = None
    role: Speaker
    outcome: Outcome | None = None
    text: str
    citations: tuple[Citation, ...] = ()
    approval_id: UUID | None = None
    requests: tuple[RequestInReply, ...] = ()
    choices: tuple[Choice, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    language: str = Field(ENGLISH, description="The conversation's, when this was added to it.")
    author: str | None = None
    rating: Rating | None = Field(None, description="The customer's, of an answer.")
    created_at: AwareDatetime = Field(default_factory=now)

    @classmethod
    def from_agent(cls, id: UUID, reply: Reply, turn_id: UUID | None = None) -> Self:
        return cls(
            id=id,
            turn_id=turn_id,
            role=Speaker.AGENT,
            outcome=reply.outcome,
            text=reply.text,
            citations=reply.citations,
            approval_id=reply.approval_id,
            requests=reply.requests,
            choices=reply.choices,
        )

    def as_plain_text(self) -> str:
        """With its articles, in the language being spoken."""
        named = dict.fromkeys(f"{c.title}: {c.url}" if c.url else c.title for c in self.citations)
        line = "{article}" if self.outcome is Outcome.SUGGESTED else _("Source: {article}")
        return "\n\n".join([self.text, *(line.format(article=article) for article in named)])


class Summary(Frozen):
    id: UUID
    opening: str
    """The start of its first message."""
    updated_at: AwareDatetime


_COLUMNS = conversations.c["id", "customer_email", "held", "language", "channel"]
_FIND = select(*_COLUMNS).where(conversations.c.id == bindparam("wanted"))
_LOCK = _FIND.with_for_update(key_share=True)
_DOCUMENTS = {"citations", "requests", "choices", "attachments"}
_START = insert(conversations)
_ADD = insert(messages)
_MESSAGE = select(messages).where(messages.c.id == bindparam("id"))


async def start(
    db: AsyncConnection, customer_email: str, language: str, channel: str = CHAT
) -> Conversation:
    row = {"customer_email": customer_email, "language": language, "channel": channel}
    await db.execute(_START, row | {"id": (id := uuid4())})
    return Conversation(id, customer_email, language=language, channel=channel, is_new=True)


async def find(db: AsyncConnection, id: UUID, *, lock: bool = False) -> Conversation | None:
    row = (await db.execute(_LOCK if lock else _FIND, {"wanted": id})).first()
    return Conversation(*row) if row else None


async def among(db: AsyncConnection, message_ids: Iterable[UUID]) -> set[UUID]:
    """Those that are stored."""
    return set(await db.scalars(select(messages.c.id).where(messages.c.id.in_(message_ids))))


async def latest(db: AsyncConnection, customer_email: str) -> list[Summary]:
    its_messages = select().where(messages.c.conversation_id == conversations.c.id).limit(1)
    opening = its_messages.add_columns(func.left(messages.c.text, OPENING_CHARACTERS))
    opening = opening.order_by(messages.c.turn_id.is_(None), messages.c.position)  # words, if any
    updated = its_messages.add_columns(messages.c.created_at).order_by(messages.c.position.desc())
    updated_at = updated.label("updated_at")
    rows = await db.execute(
        select(conversations.c.id, opening.label("opening"), updated_at)
        .where(conversations.c.customer_email == customer_email, conversations.c.channel == CHAT)
        .order_by(updated_at.desc())
        .limit(LISTED_CONVERSATIONS)
    )
    return [Summary.model_validate(row) for row in rows.mappings() if row["updated_at"]]


async def hold(db: AsyncConnection, conversation: Conversation) -> None:
    conversation.held = True
    this = conversations.c.id == conversation.id
    await db.execute(update(conversations).where(this).values(held=True))


async def reply_address(db: AsyncConnection, conversation: Conversation) -> str | None:
    """Where to mail a reply. A guest's is unproved, so only what a person wrote may go to it."""
    if not is_guest(conversation.customer_email):
        return conversation.customer_email
    left: str | None = await db.scalar(
        select(conversations.c.reply_to).filter_by(id=conversation.id)
    )
    return left


async def go_on_in(db: AsyncConnection, conversation: Conversation, language: str) -> None:
    if language != conversation.language:
        conversation.language = language
        this = conversations.c.id == conversation.id
        await db.execute(update(conversations).where(this).values(language=language))


async def revise_hold(db: AsyncConnection, id: UUID, *, held: bool, revision: int) -> None:
    await db.execute(
        update(conversations)
        .where(conversations.c.id == id, conversations.c.hold_revision < revision)
        .values(held=held, hold_revision=revision)
    )


async def add(
    db: AsyncConnection, conversation: Conversation, message: Message, focus: Focus | None = None
) -> None:
    documents = message.model_dump(mode="json", include=_DOCUMENTS)
    placing = {"conversation_id": conversation.id, "focus": to_jsonable_python(focus)}
    await db.execute(_ADD, vars(message) | documents | placing)


async def message(db: AsyncConnection, id: UUID) -> Message | None:
    row = (await db.execute(_MESSAGE, {"id": id})).mappings().first()
    return Message.model_validate(row) if row else None


async def focus_of(db: AsyncConnection, message_id: UUID) -> Focus | None:
    focus = await db.scalar(select(messages.c.focus).filter_by(id=message_id))
    return Focus.model_validate(focus) if focus else None


async def read(db: AsyncConnection, id: UUID, after: UUID | None = None) -> list[Message]:
    """The messages that follow `after`, or all of them if that is not one of them."""
    here = messages.c.conversation_id == id
    seen = select(messages.c.position).where(here, messages.c.id == after).scalar_subquery()
    query = select(messages).where(here, messages.c.position > func.coalesce(seen, 0))
    rows = await db.execute(query.order_by(messages.c.position))
    return [Message.model_validate(row) for row in rows.mappings()]
