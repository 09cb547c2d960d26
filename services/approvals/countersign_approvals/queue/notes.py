"""What staff write to each other on a ticket or a request.

Notes are no part of a `Ticket` or an `Approval`, so nothing that is made from those can carry one.
"""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from pydantic import AwareDatetime
from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.approvals.approval import Approval
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.tables import notes
from countersign_approvals.tickets.ticket import Ticket
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.base import Frozen, now
from countersign_runtime.store.forgetting import was_erased

MOST_NOTES = 200


class Note(Frozen):
    author: str
    text: str
    written_at: AwareDatetime


async def on_items(db: AsyncConnection, ids: Collection[UUID]) -> dict[UUID, list[Note]]:
    """Oldest first."""
    found: dict[UUID, list[Note]] = {id: [] for id in ids}
    query = select(notes).where(notes.c.item_id.in_(ids)).order_by(notes.c.position)
    for row in (await db.execute(query)).mappings():
        found[row["item_id"]].append(Note.model_validate(row))
    return found


async def on_item(db: AsyncConnection, id: UUID) -> list[Note]:
    return (await on_items(db, [id]))[id]


async def add(work: Work, item: Ticket | Approval, author: str, text: str) -> Note | Refusal:
    """`item` was read after `hold_off_erasure`, or an erasure could leave this note behind."""
    if len(await on_item(work.db, item.id)) >= MOST_NOTES:
        return Refusal(Cause.NOT_ALLOWED, f"An item holds at most {MOST_NOTES} notes.")
    talk = item.conversation_id
    if talk and await was_erased(work.db, talk):
        talk = None
    note = Note(author=author, text=text, written_at=now())
    about = {"item_id": item.id, "conversation_id": talk, "customer_email": item.customer_email}
    await work.db.execute(insert(notes).values(note.model_dump() | about))
    # Without its text, because nothing can be erased from the log.
    await work.record(author, f"{type(item).__name__.lower()}.noted", item.id)
    return note


async def erase_about(work: Work, customer_email: str) -> None:
    """Reaches those on items without a conversation, which the gateway's erasure cannot name."""
    await work.db.execute(delete(notes).where(notes.c.customer_email == customer_email))


async def erase_old(store: Store, days: int) -> None:
    """The others go with their conversations."""
    old = notes.c.written_at < func.now() - timedelta(days=days)
    async with store.transaction() as work:
        await work.db.execute(delete(notes).where(notes.c.conversation_id.is_(None), old))
