"""Which mails, ours and theirs, belong to which conversation."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_gateway.tables import mail_threads

EMAIL = "email"

_ROW = mail_threads.c


class Entry(Frozen):
    id: UUID
    """For a mail that came in, also the id of its turn."""
    conversation_id: UUID
    address: str
    """The other party's."""
    message_id: str | None = None
    ancestors: tuple[str, ...] = ()
    subject: str


async def lock_sender(db: AsyncConnection, address: str) -> None:
    await db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(address, 0))))


async def add(db: AsyncConnection, entry: Entry) -> None:
    await db.execute(insert(mail_threads), entry.model_dump(mode="json"))


async def get(db: AsyncConnection, id: UUID) -> Entry | None:
    return await _latest(db, _ROW.id == id)


async def last_in(db: AsyncConnection, conversation_id: UUID, address: str) -> Entry | None:
    return await _latest(db, _ROW.conversation_id == conversation_id, _ROW.address == address)


async def answered(db: AsyncConnection, sender: str, ancestors: Sequence[str]) -> Entry | None:
    """Only among the mails to and from this sender, whatever thread they say they are in."""
    return await _latest(db, _ROW.address == sender, _ROW.message_id.in_(ancestors))


async def _latest(db: AsyncConnection, *conditions: ColumnElement[bool]) -> Entry | None:
    query = select(mail_threads).where(*conditions).order_by(_ROW.position.desc()).limit(1)
    row = (await db.execute(query)).mappings().first()
    return Entry.model_validate(row) if row else None
