"""The few fields of Stripe's objects that are used here, and what they mean for a payout."""

from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.shops.stripe.amounts import from_stripe

APPROVAL_KEY = "approval_id"
REQUIRES_ACTION = "requires_action"

DISPUTE_CLEARED = ("won", "warning_closed", "prevented")
DISPUTE_LOST = "lost"
_INQUIRY = "warning_"

# These cannot take money back by themselves, so Stripe asks the customer for a bank account.
_NEED_INSTRUCTIONS = {"boleto", "customer_balance", "konbini", "multibanco", "promptpay"}


class Charge(Frozen):
    currency: str
    method: str | None = None

    @property
    def needs_instructions(self) -> bool:
        return self.method in _NEED_INSTRUCTIONS


class OnPayment(Frozen):
    id: str
    status: str
    payment_intent: str | None = None
    charge: str | None = None

    @property
    def references(self) -> list[str]:
        return [reference for reference in (self.payment_intent, self.charge) if reference]


class Dispute(OnPayment):
    is_charge_refundable: bool = False

    @property
    def blocks_refunds(self) -> bool:
        """An inquiry is no chargeback: the bank has taken nothing, and a refund can end it."""
        only_asked = self.status.startswith(_INQUIRY) and self.is_charge_refundable
        return self.status not in DISPUTE_CLEARED and not only_asked

    def can_follow(self, earlier: str) -> bool:
        """Stale news reopens nothing, though a lost dispute can still be won."""
        if earlier in DISPUTE_CLEARED:
            return False
        if earlier == DISPUTE_LOST:
            return self.status in DISPUTE_CLEARED
        return earlier.startswith(_INQUIRY) or not self.status.startswith(_INQUIRY)


class Refund(OnPayment):
    amount: int
    metadata: dict[str, str] | None = None
    pending_reason: str | None = None
    failure_reason: str | None = None

    @property
    def approval_id(self) -> UUID | None:
        try:
            return UUID((self.metadata or {}).get(APPROVAL_KEY, ""))
        except ValueError:
            return None

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "canceled")

    @property
    def waits_for_someone(self) -> bool:
        return self.status == REQUIRES_ACTION or self.pending_reason == "insufficient_funds"

    def settles(self, payout: Payout) -> bool:
        if payout.provider_refund_id:
            return payout.provider_refund_id == self.id
        ours = self.approval_id == payout.approval_id and payout.status is PayoutStatus.SUBMITTED
        return ours and from_stripe(self.amount, payout.currency) == payout.card_minor


def after_news(payout: Payout, refund: Refund) -> Payout:
    """News comes in any order. A failure is final, and only the bank's return undoes a success."""
    if payout.status is PayoutStatus.FAILED:
        return payout
    known = payout.changed(provider_refund_id=refund.id, attempted=True)
    if refund.failed:
        why = refund.failure_reason or refund.status
        return known.now(PayoutStatus.FAILED, f"Stripe reports that the refund failed: {why}.")
    unfinished = payout.status in (PayoutStatus.SUBMITTED, PayoutStatus.PENDING)
    if refund.status == REQUIRES_ACTION or (unfinished and refund.status != "succeeded"):
        why = refund.pending_reason or refund.status
        return known.now(PayoutStatus.PENDING, f"Stripe has not sent it yet: {why}.")
    if not unfinished:
        return payout
    if payout.manual_minor and not payout.sent_at:
        by_card = f"Stripe has sent {payout.money(payout.card_minor)} to the card."
        return known.now(PayoutStatus.TO_SEND, f"{by_card} The rest cannot go there.")
    return known.now(PayoutStatus.SUCCEEDED)
