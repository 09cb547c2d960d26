"""The part of a payout that Stripe can send."""

from countersign_contracts.refunds import PayoutStatus
from countersign_refunds.books.payout import Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.payouts.split import shares_of
from countersign_refunds.shops.stripe import amounts

STRIPE = "stripe"


def to_the_card(purchase: Purchase, payout: Payout) -> Payout | None:
    """Submitted for the card's share. None if Stripe can send none of it."""
    split = shares_of(purchase, payout)
    card_minor = amounts.sendable_minor(split.card_minor, payout.currency)
    if not (split.reference and card_minor and amounts.has_known_scale(payout.currency)):
        return None
    return payout.now(PayoutStatus.SUBMITTED).changed(
        provider=STRIPE, reference=split.reference, manual_minor=payout.amount_minor - card_minor
    )
