"""Reads and writes payouts. Whoever changes one holds its order's lock."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.payouts.payout import Payout
from countersign_refunds.store.tables import payouts
from countersign_runtime.store.direct import as_sql
from countersign_runtime.store.write_behind import WriteBehind

_FIXED = {"approval_id", "order_id", "currency", "amount_minor"}
_NOT_FAILED = payouts.c.status != PayoutStatus.FAILED
_BESIDE = as_sql(
    select(payouts)
    .where(payouts.c.order_id == bindparam("order"), payouts.c.approval_id != bindparam("id"))
    .order_by(payouts.c.position)
)


async def matching(db: AsyncConnection, *conditions: ColumnElement[bool]) -> list[Payout]:
    rows = await db.execute(select(payouts).where(*conditions).order_by(payouts.c.position))
    return [Payout.model_validate(row) for row in rows.mappings()]


async def get(db: AsyncConnection, approval_id: UUID) -> Payout:
    (payout,) = await matching(db, payouts.c.approval_id == approval_id)
    return payout


async def of_order(db: AsyncConnection, order_id: str) -> list[Payout]:
    return await matching(db, payouts.c.order_id == order_id)


async def in_status(db: AsyncConnection, *statuses: PayoutStatus) -> list[Payout]:
    return await matching(db, payouts.c.status.in_(statuses))


async def beside(db: WriteBehind, payout: Payout) -> list[Payout]:
    """The order's other payouts, except those that failed."""
    rows = await db.rows(_BESIDE, {"order": payout.order_id, "id": payout.approval_id})
    return [Payout.model_validate(row) for row in rows if row["status"] != PayoutStatus.FAILED]


async def released_minor(db: AsyncConnection, currency: str, since: datetime) -> int:
    total = select(func.sum(payouts.c.amount_minor)).where(
        payouts.c.currency == currency, payouts.c.released_at >= since, _NOT_FAILED
    )
    return int(await db.scalar(total) or 0)


async def save(db: WriteBehind, before: Payout, payout: Payout) -> None:
    row = payout.model_dump(exclude=_FIXED)
    waiting = (PayoutStatus.HELD, PayoutStatus.FAILED)
    if before.status is PayoutStatus.HELD and payout.status not in waiting:
        row["released_at"] = now()
    if before.revision:
        await db.later("update", payouts, row | {"approval_id": payout.approval_id})
    else:
        await db.later("insert", payouts, row | payout.model_dump(include=_FIXED))
