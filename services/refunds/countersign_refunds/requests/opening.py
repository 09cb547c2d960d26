"""Opens requests, and replaces those that their order has overtaken. Hold the order's lock."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import AttentionRequested, Priority
from countersign_contracts.money import format_money
from countersign_contracts.refunds import ApprovalRequested, ApprovalSuperseded
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Request, RequestState
from countersign_refunds.kinds.refund.rule import Entitlement
from countersign_refunds.policy.policy import Policy
from countersign_refunds.requests.reassessment import Outdated, reassess
from countersign_refunds.store import purchases, requests
from countersign_runtime.store.database import UnitOfWork


async def open_request(
    work: UnitOfWork,
    policy: Policy,
    purchase: Purchase,
    request: Request,
    entitlement: Entitlement,
    *,
    replaces: UUID | None = None,
    what_changed: str = "",
) -> None:
    # With what was left out, which another policy might allow.
    lines = purchase.remaining
    left_out = {key: lines[key] for key in entitlement.left_out if key in lines}
    id, units = request.approval_id, request.grant.units | left_out
    await requests.record_assessment(work.db, id, request.asked_at, purchase, units, entitlement)
    await requests.add(work.db, id, request)
    work.emit(
        ApprovalRequested(
            id=id,
            customer_email=purchase.order.customer_email,
            rule=entitlement.rule,
            breakdown=entitlement.breakdown,
            required_role=policy.required_role(purchase, request.amount_minor),
            replaces=replaces,
            what_changed=what_changed,
            **request.model_dump(include=set(ApprovalRequested.model_fields)),
        )
    )


async def outdated(db: AsyncConnection, purchase: Purchase, request: Request) -> Outdated | None:
    policy, then = await requests.as_asked(db, request.approval_id)
    return reassess(policy, then, purchase, request)


async def supersede(work: UnitOfWork, purchase: Purchase, request: Request, why: Outdated) -> None:
    """A fresh request takes its place, or else a ticket."""
    policy, then = await requests.as_asked(work.db, request.approval_id)
    await requests.move(work.db, request.approval_id, RequestState.SUPERSEDED)
    freed, fresh = purchase.without(request), None
    if why.fresh:
        fresh = request.asked_again(why.fresh.amount_minor, why.fresh.grant)
        await open_request(
            work,
            policy,
            freed,
            fresh,
            why.fresh,
            replaces=request.approval_id,
            what_changed=why.what_changed,
        )
    else:
        work.emit(_ticket(request, then, " ".join([why.what_changed, *cautions(freed)])))
    work.emit(
        ApprovalSuperseded(
            id=derived_id(request.approval_id, "superseded"),
            what_changed=why.what_changed,
            replaced_by=fresh.approval_id if fresh else None,
            replacement_minor=fresh.amount_minor if fresh else None,
            **request.model_dump(include=set(ApprovalSuperseded.model_fields)),
        )
    )


async def reassess_waiting(work: UnitOfWork, order_ids: Collection[str]) -> None:
    """Follows every change to an order's facts, so that no reviewer is shown a stale amount."""
    for order_id in await requests.orders_with_one_waiting(work.db, order_ids):
        purchase = await purchases.get(work.db, order_id)
        for request in purchase.undecided:
            wanted = request.state is RequestState.PENDING
            if wanted and (why := await outdated(work.db, purchase, request)):
                await supersede(work, purchase, request, why)
                purchase = await purchases.get(work.db, order_id)


def _ticket(request: Request, then: Purchase, what_changed: str) -> AttentionRequested:
    amount = format_money(request.owed_minor, request.currency)
    return AttentionRequested(
        id=derived_id(request.approval_id, "superseded ticket"),
        conversation_id=request.conversation_id,
        customer_email=then.order.customer_email,
        reason="request_superseded",
        priority=Priority.P2,
        note=f"The request for {amount} on {request.order_id} will not be paid. {what_changed}",
    )
