"""The few fields of Stripe's objects that are used here, and what they mean for a payout."""

from countersign_contracts.base import Frozen
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.payouts.payout import Payout, by_hand

APPROVAL_KEY = "approval_id"

DISPUTE_CLEARED = ("won", "warning_closed", "prevented")
DISPUTE_LOST = "lost"

_PROGRESS = [
    PayoutStatus.SUBMITTED,
    PayoutStatus.PENDING,
    PayoutStatus.SUCCEEDED,
    PayoutStatus.FAILED,
]


class OnPayment(Frozen):
    id: str
    status: str
    payment_intent: str | None = None
    charge: str | None = None

    @property
    def references(self) -> list[str]:
        return [reference for reference in (self.payment_intent, self.charge) if reference]


class Dispute(OnPayment):
    pass


class Refund(OnPayment):
    amount: int
    metadata: dict[str, str] | None = None
    pending_reason: str | None = None
    failure_reason: str | None = None

    @property
    def approval_id(self) -> str | None:
        return (self.metadata or {}).get(APPROVAL_KEY)

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "canceled")

    def settles(self, payout: Payout) -> bool:
        if payout.provider_refund_id:
            return payout.provider_refund_id == self.id
        ours = self.approval_id == str(payout.approval_id)
        return ours and payout.status is PayoutStatus.SUBMITTED


def after_news(payout: Payout, refund: Refund) -> Payout:
    """News comes in any order, so a payout only moves forward, and a failure is final."""
    if refund.failed:
        why = refund.failure_reason or refund.status
        told = payout.now(PayoutStatus.FAILED, f"Stripe reports that the refund failed: {why}.")
    elif refund.status == "succeeded":
        told = payout.now(PayoutStatus.SUCCEEDED, by_hand(payout))
    else:
        why = refund.pending_reason or refund.status
        told = payout.now(PayoutStatus.PENDING, f"Stripe has not sent it yet: {why}.")
    stale = _PROGRESS.index(told.status) < _PROGRESS.index(payout.status)
    if stale or payout.status is PayoutStatus.FAILED:
        return payout
    return told.changed(provider_refund_id=refund.id)
