"""What the shop has been asked to do for each payout. Whoever writes holds the order's lock."""

from datetime import datetime
from uuid import UUID

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen, now
from countersign_refunds.store.tables import shop_attempts


class Attempt(Frozen):
    approval_id: UUID
    number: int = 0
    progress: str | None = None
    doubt: str | None = None
    """Why the shop may have acted without our knowing. It is stored before each call."""
    began_at: datetime = Field(default_factory=now)

    def followed(self) -> "Attempt":
        return Attempt(
            approval_id=self.approval_id,
            number=self.number + 1,
            progress=self.progress,
            doubt="The call was cut short.",
        )

    def but(self, **fields: object) -> "Attempt":
        return self.model_copy(update=fields)


async def latest(db: AsyncConnection, approval_id: UUID) -> Attempt:
    found = await db.execute(select(shop_attempts).filter_by(approval_id=approval_id))
    return Attempt.model_validate(found.mappings().first() or {"approval_id": approval_id})


async def save(db: AsyncConnection, attempt: Attempt) -> None:
    row = attempt.model_dump()
    await db.execute(
        insert(shop_attempts)
        .values(row)
        .on_conflict_do_update(index_elements=["approval_id"], set_=row)
    )
