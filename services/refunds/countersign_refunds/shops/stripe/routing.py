"""Who sends a payout: Stripe, the shop, or each a part."""

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts.split import shares
from countersign_refunds.shops.stripe import amounts


def routed(payout: Payout, purchase: Purchase, *, stripe: bool) -> Payout:
    """Submitted to Stripe for the card's share, or else left for the shop to send."""
    others = (p for p in purchase.payouts if p.approval_id != payout.approval_id)
    by_card = sum(other.card_minor for other in others if other.is_released)
    split = shares(purchase.order, payout.amount_minor, by_card + purchase.elsewhere.total_minor)
    if not stripe or split.reference is None:
        why = "The order has no Stripe reference." if stripe else ""
        return _for_the_shop(payout, split.manual_minor, why)
    card_minor = amounts.sendable_minor(split.card_minor, payout.currency)
    if not card_minor:
        return _for_the_shop(payout, payout.amount_minor, "")
    if not amounts.has_known_scale(payout.currency):
        unit = f"Stripe's unit for {payout.currency} is ambiguous, so refund it in the dashboard."
        return _for_the_shop(payout, split.manual_minor, unit)
    return payout.now(PayoutStatus.SUBMITTED).changed(
        provider="stripe", reference=split.reference, manual_minor=payout.amount_minor - card_minor
    )


def _for_the_shop(payout: Payout, manual_minor: int, why: str) -> Payout:
    if manual_minor:
        why += f" {payout.money(manual_minor)} of it cannot go back to a card."
    unsent = payout.changed(provider="ledger", reference=None, manual_minor=manual_minor)
    return unsent.now(PayoutStatus.TO_SEND, why.strip())
