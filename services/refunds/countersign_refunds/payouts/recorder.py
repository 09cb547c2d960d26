"""Records each change to a payout, together with all that follows from it."""

from countersign_contracts.base import derived_id, now
from countersign_contracts.refunds import PayoutStatus, RefundSettled
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.kinds.refund import wording
from countersign_refunds.payouts import tickets
from countersign_refunds.payouts.shop_webhook import ShopWebhook
from countersign_refunds.requests import superseding
from countersign_refunds.store import payouts, requests
from countersign_runtime.store.database import UnitOfWork

_RESULTS = {PayoutStatus.SUCCEEDED: RequestState.PAID, PayoutStatus.FAILED: RequestState.FAILED}


class Recorder:
    """Its callers hold the order's lock."""

    def __init__(self, shop: ShopWebhook | None) -> None:
        self._shop = shop

    async def record(
        self, work: UnitOfWork, purchase: Purchase, before: Payout, payout: Payout
    ) -> None:
        await self._write(work, purchase, before, payout)
        state = _RESULTS.get(payout.status, RequestState.APPROVED)
        if state is not purchase.request(payout.approval_id).state:
            await requests.move(work.db, payout.approval_id, state)
        if payout.status is PayoutStatus.FAILED and before.status is not PayoutStatus.FAILED:
            work.emit(tickets.failed(purchase, before, payout))
            await superseding.reassess_waiting(work, [payout.order_id])

    async def stop_if_outdated(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> bool:
        """The second assessment, just before money goes. True if the approval is superseded."""
        request = purchase.request(payout.approval_id)
        if not (what_changed := await superseding.supersede_if_outdated(work, purchase, request)):
            return False
        if purchase.payout(payout.approval_id):
            stopped = payout.now(PayoutStatus.FAILED, what_changed)
            await self._write(work, purchase, payout, stopped, cause="superseded")
        await superseding.reassess_waiting(work, [payout.order_id])
        return True

    async def expire(self, work: UnitOfWork, purchase: Purchase, payout: Payout) -> None:
        expired = payout.now(PayoutStatus.FAILED, "The goods never arrived.")
        await self._write(work, purchase, payout, expired, cause="never_arrived")
        await requests.move(work.db, payout.approval_id, RequestState.EXPIRED)
        await superseding.reassess_waiting(work, [payout.order_id])

    async def _write(
        self,
        work: UnitOfWork,
        purchase: Purchase,
        before: Payout,
        payout: Payout,
        *,
        cause: str | None = None,
    ) -> None:
        if (payout.status, payout.detail) == (before.status, before.detail):
            if payout != before:
                await payouts.save(work.db, before, payout)
            return
        released_at = payout.released_at or (now() if payout.is_released else None)
        payout = payout.changed(revision=before.revision + 1, released_at=released_at)
        await payouts.save(work.db, before, payout)
        request = purchase.request(payout.approval_id)
        work.emit(
            RefundSettled(
                id=derived_id(payout.approval_id, f"settled {payout.revision}"),
                by_hand_minor=payout.by_hand_minor if payout.is_released else 0,
                cause=cause,
                **dict(request) | dict(payout) | {"summary": _summary(purchase, request, payout)},
            )
        )
        if self._shop:
            await self._shop.tell(work, purchase, before, payout)


def _summary(purchase: Purchase, request: OpenedRequest, payout: Payout) -> str:
    """Staff send money by it, so it names what was approved and not what was asked."""
    if payout.amount_minor == request.policy_minor or not request.summary:
        return request.summary
    cancels = request.grant.cancels
    return wording.summary(purchase.order, request.terms, payout.amount_minor, cancels=cancels)
