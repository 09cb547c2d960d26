"""Which Chatwoot conversation is which of ours, and whose turn it is to speak there.

Each customer who proves themselves in a thread gets a conversation of their own, so that nobody
inherits another's history or news. One is current, and the others are retired.
"""

import hashlib
from datetime import datetime, timedelta
from enum import StrEnum
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Select, distinct, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Customer, is_guest
from countersign_gateway.channels.chatwoot.payload import Message
from countersign_gateway.conversations import transcript
from countersign_gateway.tables import chatwoot_messages, chatwoot_threads, conversations

CHATWOOT = "chatwoot"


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
    customer_email: str
    retired: bool
    """Whoever reads the thread now is not known to be this conversation's customer."""


class Traffic(Frozen):
    """What one sender has sent in the last hour."""

    messages: int
    conversations: int
    repeats: int


async def lock(db: AsyncConnection, message: Message, writer: Customer) -> Link:
    """Finds or makes the conversation that the message belongs in, and takes its lock."""
    account, number = message.account.id, message.conversation.id
    thread = func.hashtextextended(f"{CHATWOOT} {account} {number}", 0)
    await db.execute(select(func.pg_advisory_xact_lock(thread)))
    for id in await numbered(db, number, account):
        await transcript.find(db, id, lock=True)
    links = await _links(db, account=account, number=number)
    current = next((link for link in links if not link.retired), None)

    if current and (writer.is_guest or current.customer_email == writer.email):
        return current
    theirs = next((link for link in links if link.customer_email == writer.email), None)
    if current and is_guest(current.customer_email) and not theirs:
        id = current.conversation_id  # a guest who signs in keeps the conversation
        await db.execute(update(conversations).filter_by(id=id).values(customer_email=writer.email))
    else:
        retiring = update(chatwoot_threads).filter_by(account=account, number=number)
        await db.execute(retiring.values(retired=True))
        id = theirs.conversation_id if theirs else await _start(db, account, number, writer)
        if links:
            latest = current or max(links, key=lambda link: link.changed_at)
            state = latest.model_dump(include={"owner", "changed_at", "resolved_by"})
            await give_to(db, id, **state, retired=False)
    return (await _links(db, conversation_id=id))[0]


async def _start(db: AsyncConnection, account: int, number: int, customer: Customer) -> UUID:
    id = uuid4()  # never that of an erased one
    await db.execute(
        insert(conversations).values(id=id, customer_email=customer.email, channel=CHATWOOT)
    )
    await db.execute(
        insert(chatwoot_threads).values(conversation_id=id, account=account, number=number)
    )
    return id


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


async def note_dry_run(db: AsyncConnection, id: UUID) -> None:
    """So that a reply which the customer never saw is not counted as their answer."""
    this = update(chatwoot_threads).filter_by(conversation_id=id)
    await db.execute(this.values(dry_run_at=func.now()))


async def was_delivered(db: AsyncConnection, message: Message) -> bool:
    return await _has(db, message, chatwoot_messages.c.number == message.id)


async def customer_has_written(db: AsyncConnection, message: Message) -> bool:
    return await _has(db, message, chatwoot_messages.c.sender != "")


async def record(db: AsyncConnection, link: Link, message: Message, masked_text: str) -> bool:
    """False if Chatwoot has delivered it before."""
    adding = insert(chatwoot_messages).values(
        conversation_id=link.conversation_id,
        number=message.id,
        sender=message.sender_key if message.is_from_customer else "",
        digest=message.our_id[:64] if message.our_id else _digest(masked_text),
    )
    return bool(await db.scalar(adding.on_conflict_do_nothing().returning(func.now())))


async def was_echoed(db: AsyncConnection, link: Link, our_id: UUID) -> bool:
    echo = _messages_in(link.account, link.number).where(chatwoot_messages.c.digest == str(our_id))
    return await db.scalar(echo.limit(1)) is not None


async def traffic(db: AsyncConnection, message: Message, masked_text: str = "") -> Traffic:
    row = chatwoot_messages.c
    query = select(
        func.count().label("messages"),
        func.count(distinct(row.conversation_id)).label("conversations"),
        func.count().filter(row.digest == _digest(masked_text), row.digest != "").label("repeats"),
    ).where(row.sender == message.sender_key, row.received_at > func.now() - timedelta(hours=1))
    return Traffic.model_validate((await db.execute(query)).mappings().one())


async def _has(db: AsyncConnection, message: Message, which: ColumnElement[bool]) -> bool:
    query = _messages_in(message.account.id, message.conversation.id).where(which)
    return await db.scalar(query.limit(1)) is not None


def _messages_in(account: int, number: int) -> Select[int]:
    thread = select(chatwoot_threads.c.conversation_id).filter_by(account=account, number=number)
    row = chatwoot_messages.c
    return select(row.number).where(row.conversation_id.in_(thread))


async def _links(db: AsyncConnection, **fields: object) -> list[Link]:
    """Always in one order, which is that of locking them."""
    query = (
        select(chatwoot_threads)
        .filter_by(**fields)
        .add_columns(conversations.c.customer_email)
        .where(conversations.c.id == chatwoot_threads.c.conversation_id)
        .order_by(conversations.c.id)
    )
    return [Link.model_validate(row) for row in (await db.execute(query)).mappings()]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16] if text else ""
