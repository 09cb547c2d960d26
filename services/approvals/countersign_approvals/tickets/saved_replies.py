"""Replies that the whole team reuses."""

from uuid import UUID, uuid4

from pydantic import AwareDatetime
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.tables import saved_replies
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import Frozen, now

MOST_REPLIES = 200
_LOCK = 0x5A7ED
_UNKNOWN = Refusal(Cause.NOT_FOUND, "There is no such saved reply. It may have been deleted.")
_ROW = saved_replies.c


class SavedReply(Frozen):
    id: UUID
    title: str
    text: str
    changed_by: str
    changed_at: AwareDatetime


async def find(db: AsyncConnection, id: UUID) -> SavedReply | Refusal:
    row = (await db.execute(select(saved_replies).where(_ROW.id == id))).mappings().first()
    return SavedReply.model_validate(row) if row else _UNKNOWN


async def by_title(db: AsyncConnection) -> list[SavedReply]:
    rows = await db.execute(select(saved_replies).order_by(func.lower(_ROW.title)))
    return [SavedReply.model_validate(row) for row in rows.mappings()]


async def titles(db: AsyncConnection) -> dict[UUID, str]:
    rows = await db.execute(select(_ROW.id, _ROW.title).order_by(func.lower(_ROW.title)))
    return {row.id: row.title for row in rows}


async def save(
    work: Work, id: UUID | None, title: str, text: str, *, by: str
) -> SavedReply | Refusal:
    """Adds one, or changes the one with that id."""
    await work.db.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    reply = SavedReply(id=id or uuid4(), title=title, text=text, changed_by=by, changed_at=now())
    namesake = select(_ROW.id).where(func.lower(_ROW.title) == func.lower(title))
    if await work.db.scalar(namesake.where(_ROW.id != reply.id)):
        return Refusal(Cause.ALREADY_SETTLED, f"There is already a saved reply titled {title}.")
    if id:
        changing = update(saved_replies).where(_ROW.id == id).values(reply.model_dump())
        if not await work.db.scalar(changing.returning(_ROW.id)):
            return _UNKNOWN
    elif len(await titles(work.db)) >= MOST_REPLIES:
        return Refusal(Cause.NOT_ALLOWED, f"A team keeps at most {MOST_REPLIES} saved replies.")
    else:
        await work.db.execute(insert(saved_replies).values(reply.model_dump()))
    await work.record(by, "saved_reply.changed" if id else "saved_reply.added", reply.id, title)
    return reply


async def remove(work: Work, id: UUID, *, by: str) -> Refusal | None:
    title = await work.db.scalar(delete(saved_replies).where(_ROW.id == id).returning(_ROW.title))
    if title is None:
        return _UNKNOWN
    await work.record(by, "saved_reply.deleted", id, title)
    return None
