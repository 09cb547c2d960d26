"""What the payment provider holds against an order: refunds not made here, and disputes."""

from sqlalchemy import exists, func, literal_column, or_, select, update
from sqlalchemy.dialects.postgresql import JSONB, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_refunds.books.elsewhere import ProviderRefund
from countersign_refunds.shops.stripe.objects import Dispute
from countersign_refunds.store.tables import disputes, orders, outside_refunds

# Spelled exactly like its index.
_PAYMENTS = literal_column("(document->'payments')", JSONB)


async def order_paid_by(db: AsyncConnection, references: list[str]) -> str | None:
    if not references:
        return None
    paid_by = (_PAYMENTS.contains([{"reference": reference}]) for reference in references)
    return min(await db.scalars(select(orders.c.id).where(or_(*paid_by))), default=None)


async def note_refund(db: AsyncConnection, order_id: str, refund: ProviderRefund) -> None:
    """One that failed is noted as 0, which no stale news can raise again."""
    amount = func.least(outside_refunds.c.amount_minor, refund.amount_minor)
    await db.execute(
        insert(outside_refunds)
        .values(order_id=order_id, **refund.model_dump())
        .on_conflict_do_update(
            index_elements=[outside_refunds.c.id],
            set_={"amount_minor": amount, "approval_id": refund.approval_id},
        )
    )


async def note_dispute(db: AsyncConnection, order_id: str, dispute: Dispute) -> None:
    state = {"status": dispute.status, "blocks_refunds": dispute.blocks_refunds}
    noted = await db.scalar(select(disputes.c.status).where(disputes.c.id == dispute.id))
    if noted and not dispute.can_follow(noted):
        return
    await db.execute(
        insert(disputes)
        .values(id=dispute.id, order_id=order_id, **state)
        .on_conflict_do_update(index_elements=[disputes.c.id], set_=state)
    )
    standing = exists().where(disputes.c.order_id == order_id, disputes.c.blocks_refunds)
    await db.execute(update(orders).where(orders.c.id == order_id).values(disputed=standing))
