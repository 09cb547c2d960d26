"""Remembers which conversations were erased, so that no event in flight brings their words back."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import ColumnElement, Uuid, cast, delete, exists, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.refunds import RequestEvent
from countersign_contracts.topology import CHANNELS
from countersign_runtime.store.tables import inbox, outbox

ERASED = "erased conversation"
"""The inbox subject under which their ids are kept, for good."""

_LOCK = 0xE2A5E
_FINANCIAL = [channel.subject for channel in CHANNELS if issubclass(channel.event, RequestEvent)]
# At any depth. Nobody's text can pass for it, because JSON escapes the quotes in a string.
_CONVERSATION = cast(func.substring(outbox.c.body, '"conversation_id":"([0-9a-f-]{36})"'), Uuid)


async def forget_sent(db: AsyncConnection, conversation_ids: Collection[UUID]) -> None:
    """Drops their rows from the outbox. The relay drops the unsent ones, once it has sent them."""
    await db.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    marks = [{"subject": ERASED, "id": id} for id in conversation_ids]
    await db.execute(insert(inbox).on_conflict_do_nothing(), marks)
    await drop_erased(db, outbox.c.sent_at.is_not(None))


async def hold_off_erasure(db: AsyncConnection) -> None:
    """An erasure has either committed, or will see this transaction. Call it before any lock."""
    await db.execute(select(func.pg_advisory_xact_lock_shared(_LOCK)))


async def was_erased(db: AsyncConnection, conversation_id: UUID) -> bool:
    """The answer holds until the transaction ends."""
    await hold_off_erasure(db)
    return bool(await db.scalar(select(_is_erased(conversation_id))))


async def drop_erased(db: AsyncConnection, rows: ColumnElement[bool]) -> None:
    worded = outbox.c.subject.not_in(_FINANCIAL)
    await db.execute(delete(outbox).where(rows, worded, _is_erased(_CONVERSATION)))


def _is_erased(conversation_id: UUID | ColumnElement[UUID]) -> ColumnElement[bool]:
    return exists().where(inbox.c.subject == ERASED, inbox.c.id == conversation_id)
