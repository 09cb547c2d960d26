"""Which Chatwoot conversation is which of ours, and whose turn it is to speak there."""

import hashlib
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID, uuid5

from sqlalchemy import distinct, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Customer
from countersign_gateway.chatwoot.payload import Message
from countersign_gateway.tables import chatwoot_messages, chatwoot_threads, conversations

CHATWOOT = "chatwoot"
_NAMESPACE = UUID("5f0c6f0e-2f7b-4b0b-9d54-6a1d3c1f7a11")


class Owner(StrEnum):
    AGENT = "agent"
    HANDING_OVER = "handing_over"
    TEAM = "team"
    """We have opened it for the team, so if it is pending again they have given it back."""
    PERSON = "person"
    """Someone has spoken in it, which leaves it pending. Only resolving it gives it back."""


class Link(Frozen):
    conversation_id: UUID
    account: int
    number: int
    owner: Owner
    changed_at: datetime
    resolved_by: int | None
    """Who was assigned when it was last resolved. Chatwoot leaves them assigned."""


class Traffic(Frozen):
    """What one sender has sent in the last hour."""

    messages: int
    conversations: int
    repeats: int


async def lock(db: AsyncConnection, message: Message, customer: Customer) -> Link:
    """Makes the conversation if it is new, and takes its lock."""
    account, number = message.account.id, message.conversation.id
    id = uuid5(_NAMESPACE, f"{account} {number}")
    adding = insert(conversations).values(id=id, customer_email=customer.email, channel=CHATWOOT)
    # The visitor may have signed in or out since their last message.
    change = (
        {"customer_email": customer.email} if message.is_from_customer else {"channel": CHATWOOT}
    )
    await db.execute(adding.on_conflict_do_update(index_elements=["id"], set_=change))
    linking = insert(chatwoot_threads).values(conversation_id=id, account=account, number=number)
    await db.execute(linking.on_conflict_do_nothing())
    return (await _links(db, conversation_id=id))[0]


async def of_conversation(db: AsyncConnection, id: UUID) -> Link | None:
    return next(iter(await _links(db, conversation_id=id)), None)


async def numbered(db: AsyncConnection, number: int, account: int | None) -> list[UUID]:
    """Some versions of Chatwoot leave the account out of a status change."""
    links = await _links(db, number=number, **({"account": account} if account else {}))
    return [link.conversation_id for link in links]


async def give_to(db: AsyncConnection, id: UUID, owner: Owner, **more: object) -> None:
    await db.execute(update(conversations).filter_by(id=id).values(held=owner is not Owner.AGENT))
    change = {"owner": owner, "changed_at": func.now(), **more}
    await db.execute(update(chatwoot_threads).filter_by(conversation_id=id).values(change))


async def is_new(db: AsyncConnection, link: Link, message: Message, masked_text: str) -> bool:
    """Records the message. False if Chatwoot has delivered it before."""
    adding = insert(chatwoot_messages).values(
        conversation_id=link.conversation_id,
        number=message.id,
        sender=message.sender_key if message.is_from_customer else "",
        digest=message.our_id[:64] if message.our_id else _digest(masked_text),
    )
    return bool(await db.scalar(adding.on_conflict_do_nothing().returning(func.now())))


async def was_echoed(db: AsyncConnection, conversation_id: UUID, our_id: UUID) -> bool:
    echo = select(chatwoot_messages.c.number).filter_by(
        conversation_id=conversation_id, digest=str(our_id)
    )
    return await db.scalar(echo.limit(1)) is not None


async def traffic(db: AsyncConnection, message: Message, masked_text: str) -> Traffic:
    row = chatwoot_messages.c
    query = select(
        func.count().label("messages"),
        func.count(distinct(row.conversation_id)).label("conversations"),
        func.count().filter(row.digest == _digest(masked_text)).label("repeats"),
    ).where(row.sender == message.sender_key, row.received_at > func.now() - timedelta(hours=1))
    return Traffic.model_validate((await db.execute(query)).mappings().one())


async def _links(db: AsyncConnection, **fields: object) -> list[Link]:
    rows = await db.execute(select(chatwoot_threads).filter_by(**fields))
    return [Link.model_validate(row) for row in rows.mappings()]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
