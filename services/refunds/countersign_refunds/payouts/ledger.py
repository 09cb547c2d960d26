"""The built-in payment provider: it records each payout for the shop to send."""

from sqlalchemy import func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import AttentionRequested, Priority
from countersign_contracts.money import format_money
from countersign_contracts.refunds import PayoutStatus, RefundSettled
from countersign_refunds.rules.purchase import Purchase, Request, RequestState
from countersign_refunds.store import purchases
from countersign_refunds.store.tables import payouts
from countersign_runtime.store.database import UnitOfWork


async def pay(work: UnitOfWork, purchase: Purchase, request: Request, amount_minor: int) -> None:
    """The caller holds the order's lock."""
    obstacle = await _obstacle(work.db, purchase, request, amount_minor)
    settled = RefundSettled(
        approval_id=request.approval_id,
        conversation_id=request.conversation_id,
        order_id=request.order_id,
        currency=request.currency,
        amount_minor=amount_minor,
        status=PayoutStatus.FAILED if obstacle else PayoutStatus.SUCCEEDED,
        revision=1,
        sent_by_shop=True,
        detail=obstacle,
    )
    row = settled.model_dump(include=set(payouts.c.keys()))
    await work.db.execute(insert(payouts).values(provider="ledger", **row))
    await purchases.move_request(
        work.db,
        request.approval_id,
        RequestState.FAILED if obstacle else RequestState.PAID,
        only_from=[RequestState.APPROVED],
    )
    work.emit(settled)
    if obstacle:
        amount = format_money(amount_minor, request.currency)
        work.emit(
            AttentionRequested(
                conversation_id=request.conversation_id,
                customer_email=purchase.order.customer_email,
                reason="payout_failed",
                priority=Priority.P1,
                note=f"The approved {amount} for {request.order_id} was not paid. {obstacle}",
            )
        )


async def _obstacle(
    db: AsyncConnection, purchase: Purchase, request: Request, amount_minor: int
) -> str:
    """Eligibility was fixed when the customer asked, but the money may have gone since."""
    order = purchase.order
    if order.currency != request.currency:
        return f"The order's currency has changed to {order.currency}."
    paid_out = await db.scalar(
        select(func.sum(payouts.c.amount_minor)).where(
            payouts.c.order_id == order.id, payouts.c.status != PayoutStatus.FAILED
        )
    )
    left = order.paid_minor - purchase.refunded_elsewhere_minor - int(paid_out or 0)
    if amount_minor > left:
        return (
            f"Only {format_money(max(left, 0), order.currency)} of the payment is left to refund."
        )
    return ""
