"""A payout, and the rules that say whether it may go out."""

from typing import Literal, Self
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.money import format_money
from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.payouts import stripe_amounts
from countersign_refunds.payouts.split import shares
from countersign_refunds.rules.purchase import Purchase, Request

PAUSED = "An admin has paused payouts."


class Payout(Frozen):
    approval_id: UUID
    order_id: str
    currency: str
    amount_minor: int
    status: PayoutStatus = PayoutStatus.HELD
    detail: str = ""
    revision: int = 0
    provider: Literal["ledger", "stripe"] = "ledger"
    manual_minor: int = 0
    reference: str | None = None
    provider_refund_id: str | None = None
    attempted: bool = False
    """Stripe may have been asked, so the amount is fixed and a retry must look first."""

    @property
    def card_minor(self) -> int:
        return self.amount_minor - self.manual_minor

    def money(self, minor: int) -> str:
        return format_money(minor, self.currency)

    def request_in(self, purchase: Purchase) -> Request:
        return next(r for r in purchase.requests if r.approval_id == self.approval_id)

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def now(self, status: PayoutStatus, detail: str = "") -> Self:
        return self.changed(status=status, detail=detail)


def obstacle(payout: Payout, purchase: Purchase, others: list[Payout]) -> str:
    """Eligibility was fixed when the customer asked, but the money may have gone since."""
    order = purchase.order
    if purchase.disputed:
        return "The payment is disputed (a chargeback), so a refund could return the money twice."
    if order.currency != payout.currency:
        return f"The order's currency has changed to {order.currency}."
    paid_out = sum(other.amount_minor for other in others)
    left = order.paid_minor - purchase.refunded_elsewhere_minor - paid_out
    if payout.amount_minor > left:
        return f"Only {payout.money(max(left, 0))} of the payment is left to refund."
    return ""


def routed(payout: Payout, purchase: Purchase, others: list[Payout], *, stripe: bool) -> Payout:
    """Submitted to Stripe for the card's share, or else recorded for the shop to send."""
    by_card = sum(other.card_minor for other in others if other.status is not PayoutStatus.HELD)
    split = shares(purchase.order, payout.amount_minor, by_card + purchase.refunded_elsewhere_minor)
    if not stripe:
        return _for_the_shop(payout, split.manual_minor, "")
    if split.reference is None:
        return _for_the_shop(payout, payout.amount_minor, "The order has no Stripe reference.")
    card_minor = stripe_amounts.sendable_minor(split.card_minor, payout.currency)
    if not card_minor:
        return _for_the_shop(payout, payout.amount_minor, "The card can take none of it.")
    if not stripe_amounts.has_known_scale(payout.currency):
        unit = f"Stripe's unit for {payout.currency} is ambiguous, so refund it in the dashboard."
        return payout.now(PayoutStatus.FAILED, unit)
    return payout.now(PayoutStatus.SUBMITTED).changed(
        provider="stripe", reference=split.reference, manual_minor=payout.amount_minor - card_minor
    )


def by_hand(payout: Payout) -> str:
    if not payout.manual_minor:
        return ""
    return f"{payout.money(payout.manual_minor)} is for a person to return."


def _for_the_shop(payout: Payout, manual_minor: int, why: str) -> Payout:
    recorded = payout.changed(provider="ledger", reference=None, manual_minor=manual_minor)
    return recorded.now(PayoutStatus.SUCCEEDED, f"{why} {by_hand(recorded)}".strip())
