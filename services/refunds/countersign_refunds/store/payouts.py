"""Reads and writes payouts. Whoever changes one holds its order's lock."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.store.tables import payouts

_FIXED = {"approval_id", "order_id", "currency", "amount_minor"}


async def matching(db: AsyncConnection, *conditions: ColumnElement[bool]) -> list[Payout]:
    rows = await db.execute(select(payouts).where(*conditions).order_by(payouts.c.position))
    return [Payout.model_validate(row) for row in rows.mappings()]


async def get(db: AsyncConnection, approval_id: UUID) -> Payout:
    (payout,) = await matching(db, payouts.c.approval_id == approval_id)
    return payout


async def in_status(db: AsyncConnection, *statuses: PayoutStatus) -> list[Payout]:
    return await matching(db, payouts.c.status.in_(statuses))


async def released_minor(db: AsyncConnection, currency: str, since: datetime) -> int:
    total = select(func.sum(payouts.c.amount_minor)).where(
        payouts.c.currency == currency,
        payouts.c.released_at >= since,
        payouts.c.status != PayoutStatus.FAILED,
    )
    return int(await db.scalar(total) or 0)


async def save(db: AsyncConnection, before: Payout, payout: Payout) -> None:
    row = payout.model_dump(exclude=_FIXED)
    if before.revision:
        await db.execute(update(payouts).where(payouts.c.approval_id == payout.approval_id), row)
    else:
        await db.execute(insert(payouts), row | payout.model_dump(include=_FIXED))


async def note_arrival(db: AsyncConnection, payout: Payout) -> None:
    """The one change that may lower the amount."""
    row = payout.model_dump(include={"received_at", "amount_minor", "withheld_minor"})
    await db.execute(update(payouts).where(payouts.c.approval_id == payout.approval_id), row)
