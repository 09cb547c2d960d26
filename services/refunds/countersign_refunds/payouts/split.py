"""Which part of a refund goes back to the card, and which part a person must return."""

import re
from dataclasses import dataclass

from countersign_contracts.refunds import PayoutStatus
from countersign_contracts.requests import Method
from countersign_refunds.books.payout import LEDGER, Payout
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import Order, Payment

_STRIPE_PREFIXES = ("pi_", "ch_", "py_")
_STORED_VALUE = re.compile(r"gift|voucher|(store|shop|account).?credit|points|^credit$", re.I)


@dataclass(frozen=True)
class Shares:
    card_minor: int
    manual_minor: int
    """A gift card's share, or whatever else the card cannot take."""
    reference: str | None
    """Stripe's id for the card payment, if it has one."""


def shares(order: Order, amount_minor: int, already_by_card_minor: int = 0) -> Shares:
    """The card is refunded first, and never with more than is left of what it paid."""
    card = card_payment(order)
    if card is None:
        return Shares(0, amount_minor, None)
    card_minor = min(amount_minor, max(card.amount_minor - already_by_card_minor, 0))
    return Shares(card_minor, amount_minor - card_minor, _stripe_reference(card))


def shares_of(purchase: Purchase, payout: Payout) -> Shares:
    if purchase.request(payout.approval_id).terms.method is Method.STORE_CREDIT:
        return Shares(0, payout.amount_minor, None)
    others = (p for p in purchase.payouts if p.approval_id != payout.approval_id)
    by_card = sum(other.card_minor for other in others if other.is_released)
    return shares(purchase.order, payout.amount_minor, by_card + purchase.elsewhere.total_minor)


def for_the_shop(purchase: Purchase, payout: Payout) -> Payout:
    """All of it left to a person."""
    manual = shares_of(purchase, payout).manual_minor
    detail = f"{payout.money(manual)} of it cannot go back to a card." if manual else ""
    if purchase.request(payout.approval_id).terms.method is Method.STORE_CREDIT:
        detail = "Issue it as store credit, not as money."
    unsent = payout.changed(provider=LEDGER, reference=None, manual_minor=manual)
    return unsent.now(PayoutStatus.TO_SEND, detail)


def card_payment(order: Order) -> Payment | None:
    """The largest payment through Stripe, or else the largest that was made with money."""
    if order.payments is None:
        return Payment(method="card", amount_minor=order.paid_minor)
    return max(
        (p for p in order.payments if _stripe_reference(p) or not is_stored_value(p.method)),
        key=lambda payment: (bool(_stripe_reference(payment)), payment.amount_minor),
        default=None,
    )


def is_stored_value(method: str) -> bool:
    return bool(_STORED_VALUE.search(method))


def stripe_references(order: Order) -> list[str]:
    return list(filter(None, map(_stripe_reference, order.payments or ())))


def _stripe_reference(payment: Payment) -> str | None:
    reference = payment.reference or ""
    return reference if reference.startswith(_STRIPE_PREFIXES) else None
