"""What the payment provider holds against an order: refunds not made here, and disputes."""

from sqlalchemy import exists, func, literal_column, or_, select, update
from sqlalchemy.dialects.postgresql import JSONB, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.payouts.stripe_objects import DISPUTE_CLEARED, DISPUTE_LOST, Dispute
from countersign_refunds.store.tables import disputes, orders, outside_refunds

# Spelled exactly like its index.
_PAYMENTS = literal_column("(document->'payments')", JSONB)


async def order_paid_by(db: AsyncConnection, references: list[str]) -> str | None:
    if not references:
        return None
    paid_by = (_PAYMENTS.contains([{"reference": reference}]) for reference in references)
    return min(await db.scalars(select(orders.c.id).where(or_(*paid_by))), default=None)


async def note_outside_refund(
    db: AsyncConnection, order_id: str, refund_id: str, amount_minor: int
) -> bool:
    """True if it is new. One that failed is noted as 0, which no stale news can raise again."""
    row = {"id": refund_id, "order_id": order_id, "amount_minor": amount_minor}
    adding = insert(outside_refunds).values(row).on_conflict_do_nothing()
    is_new = await db.scalar(adding.returning(outside_refunds.c.id)) is not None
    if not is_new and not amount_minor:
        await db.execute(
            update(outside_refunds).where(outside_refunds.c.id == refund_id).values(amount_minor=0)
        )
    total = (
        select(func.sum(outside_refunds.c.amount_minor))
        .where(outside_refunds.c.order_id == order_id)
        .scalar_subquery()
    )
    await db.execute(
        update(orders)
        .where(orders.c.id == order_id, orders.c.refunded_at_provider_minor != total)
        .values(refunded_at_provider_minor=total)
    )
    return is_new


async def note_dispute(db: AsyncConnection, order_id: str, dispute: Dispute) -> None:
    """Stale news reopens nothing, though a lost dispute can still be won."""
    final = DISPUTE_CLEARED + (() if dispute.status in DISPUTE_CLEARED else (DISPUTE_LOST,))
    await db.execute(
        insert(disputes)
        .values(id=dispute.id, order_id=order_id, status=dispute.status)
        .on_conflict_do_update(
            index_elements=[disputes.c.id],
            set_={"status": dispute.status},
            where=disputes.c.status.not_in(final),
        )
    )
    standing = exists().where(
        disputes.c.order_id == order_id, disputes.c.status.not_in(DISPUTE_CLEARED)
    )
    await db.execute(update(orders).where(orders.c.id == order_id).values(disputed=standing))
