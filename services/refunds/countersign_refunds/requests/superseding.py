"""Replaces the requests that their order has overtaken. Hold the order's lock."""

from collections.abc import Collection

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Priority
from countersign_contracts.language import ENGLISH, speaking
from countersign_contracts.refunds import ApprovalSuperseded
from countersign_contracts.team import AttentionRequested
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.requests.opening import Origin, open_request
from countersign_refunds.requests.reassessment import reassess
from countersign_refunds.store import purchases, requests
from countersign_runtime.store.database import Database, UnitOfWork


async def supersede_if_outdated(
    work: UnitOfWork, purchase: Purchase, request: OpenedRequest
) -> str | None:
    """Gives what changed, if so. A fresh request then takes its place, or else a ticket."""
    id = request.approval_id
    policy, then = await requests.as_asked(work.db, id)
    if not (outdated := reassess(policy, then, purchase, request)):
        return None
    await requests.move(work.db, id, RequestState.SUPERSEDED)
    news = ApprovalSuperseded(
        id=derived_id(id, "superseded"), what_changed=outdated.what_changed, **dict(request)
    )
    if outdated.fresh:
        payout = purchase.payout(id)
        origin = Origin(
            derived_id(id, "replacement"),
            request.asked_at,
            request.conversation_id,
            request.turn_id,
            request.requested_by,
            request.request_note,
            replaces=id,
            what_changed=outdated.what_changed,
            goods_are_back=request.grant.came_back or bool(payout and payout.received_at),
        )
        _, fresh = await open_request(work, policy, outdated.purchase, request.as_request(), origin)
        assert fresh, "it has just been assessed"
        news = news.model_copy(
            update={
                "replaced_by": fresh.approval_id,
                "replacement": fresh.summary,
                "replacement_translations": fresh.translations,
            }
        )
    else:
        work.emit(_ticket(request, then, outdated.what_changed, *cautions(outdated.purchase)))
    work.emit(news)
    return outdated.what_changed


async def reassess_waiting(work: UnitOfWork, order_ids: Collection[str]) -> None:
    """Follows every change to an order's facts, so that no reviewer is shown a stale request."""
    for order_id in await requests.orders_with_one_waiting(work.db, order_ids):
        purchase = await purchases.get(work.db, order_id)
        for request in purchase.undecided:
            still_wanted = request.state is RequestState.PENDING
            if still_wanted and await supersede_if_outdated(work, purchase, request):
                purchase = await purchases.get(work.db, order_id)


async def reassess_waiting_swaps(database: Database) -> None:
    """Follows a change to the catalog, whose stock and prices they depend on. It locks each."""
    async with database.reading() as db:
        order_ids = await requests.orders_with_a_swap_waiting(db)
    for order_id in order_ids:
        async with database.transaction() as work:
            await purchases.lock(work.db, order_id)
            await reassess_waiting(work, [order_id])


@speaking(ENGLISH)
def _ticket(request: OpenedRequest, then: Purchase, *reasons: str) -> AttentionRequested:
    return AttentionRequested(
        id=derived_id(request.approval_id, "superseded ticket"),
        conversation_id=request.conversation_id,
        customer_email=then.order.customer_email,
        reason="request_superseded",
        priority=Priority.P2,
        note=" ".join([f"The {request.described} will not be carried out.", *reasons]),
    )
