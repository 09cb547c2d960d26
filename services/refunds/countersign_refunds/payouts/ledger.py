"""Records each change to a payout, together with all that follows from it."""

from countersign_contracts.base import derived_id
from countersign_contracts.refunds import PayoutStatus, RefundSettled
from countersign_refunds.payouts import tickets
from countersign_refunds.payouts.payout import Payout
from countersign_refunds.payouts.shop_webhook import ShopWebhook
from countersign_refunds.rules.purchase import Purchase, RequestState
from countersign_refunds.store import payouts, purchases
from countersign_runtime.store.database import UnitOfWork

_RESULTS = {PayoutStatus.SUCCEEDED: RequestState.PAID, PayoutStatus.FAILED: RequestState.FAILED}


class Ledger:
    def __init__(self, shop: ShopWebhook | None) -> None:
        self._shop = shop

    async def record(
        self, work: UnitOfWork, purchase: Purchase, before: Payout, payout: Payout
    ) -> None:
        """The caller holds the order's lock."""
        if (payout.status, payout.detail) == (before.status, before.detail):
            if payout != before:
                await payouts.save(work.db, before, payout)
            return
        payout = payout.changed(revision=before.revision + 1)
        await payouts.save(work.db, before, payout)
        work.emit(_settled(purchase, payout))
        if self._shop and not before.revision and payout.status is not PayoutStatus.FAILED:
            await self._shop.tell_of_cancellation(work, purchase, payout)
        if payout.status is not before.status and payout.status in _RESULTS:
            await self._conclude(work, purchase, before, payout)

    async def _conclude(
        self, work: UnitOfWork, purchase: Purchase, before: Payout, payout: Payout
    ) -> None:
        await purchases.conclude_request(work.db, payout.approval_id, _RESULTS[payout.status])
        if payout.status is PayoutStatus.FAILED:
            work.emit(tickets.failed(purchase, before, payout))
        elif payout.manual_minor:
            # Not sooner: had the card's part failed, the whole could be asked for again.
            work.emit(tickets.manual_share(purchase, payout))
        if self._shop:
            await self._shop.tell_of_result(work, purchase, payout)


def _settled(purchase: Purchase, payout: Payout) -> RefundSettled:
    return RefundSettled(
        id=derived_id(payout.approval_id, f"settled {payout.revision}"),
        conversation_id=payout.request_in(purchase).conversation_id,
        sent_by_shop=payout.provider == "ledger" and payout.status is PayoutStatus.SUCCEEDED,
        **payout.model_dump(include=set(RefundSettled.model_fields)),
    )
