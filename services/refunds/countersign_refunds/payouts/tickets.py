"""What a person is asked to do about a payout."""

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Priority
from countersign_contracts.refunds import PayoutStatus
from countersign_contracts.team import AttentionRequested, Condition
from countersign_refunds.books.payout import LEDGER, Payout
from countersign_refunds.books.purchase import Purchase


def failed(purchase: Purchase, before: Payout, payout: Payout) -> AttentionRequested:
    note = f"{_approved(payout)} did not go through. {payout.detail}"
    if before.status is PayoutStatus.SUCCEEDED:
        note += " It had been reported as paid, and is not sent again automatically."
    if payout.sent_at:
        note += f" The shop has sent {payout.money(payout.by_hand_minor)} of it by hand."
    elif before.status is PayoutStatus.TO_SEND and payout.provider != LEDGER:
        note += f" Check whether {payout.money(payout.manual_minor)} was returned by hand."
    return _ticket(purchase, payout, "payout_failed", Priority.P1, note)


def still_pending(
    purchase: Purchase, payout: Payout, where: str = "Stripe's dashboard"
) -> AttentionRequested:
    what = f"refund {payout.provider_refund_id}" if payout.provider_refund_id else "order"
    note = (
        f"{_approved(payout)} has not reached the customer. {payout.detail} See the {what} in "
        f"{where}, and do not also refund it by hand."
    )
    return _while_it_lasts(purchase, payout, "payout_pending", Priority.P2, note)


def over_the_cap(purchase: Purchase, payout: Payout) -> AttentionRequested:
    note = f"{_approved(payout)} is held until an admin raises the cap. {payout.detail}"
    return _while_it_lasts(purchase, payout, "payout_over_cap", Priority.P2, note)


def stuck(purchase: Purchase, payout: Payout, why: str) -> AttentionRequested:
    note = (
        f"{_approved(payout)} is not confirmed. {why} It stays reserved and goes on by itself "
        "once that is mended, so do not also refund it by hand."
    )
    ticket = _while_it_lasts(purchase, payout, "payout_stuck", Priority.P1, note)
    # It can stick in the same way at its next status, by when the first ticket has closed.
    return ticket.model_copy(update={"id": derived_id(ticket.id, payout.status)})


def unconfirmed(purchase: Purchase, payout: Payout) -> AttentionRequested:
    note = (
        f"{_approved(payout)} may or may not have been carried out, and is not tried again. "
        f"{payout.detail} Then mark it as sent on the To do page, or call it off."
    )
    return _while_it_lasts(purchase, payout, "payout_unconfirmed", Priority.P1, note)


def loose_end(purchase: Purchase, payout: Payout, left_to_do: str) -> AttentionRequested:
    note = f"{_approved(payout)} has been carried out. {left_to_do}"
    return _ticket(purchase, payout, "payout_loose_end", Priority.P2, note)


def unexpected_refund(
    purchase: Purchase, payout: Payout, refund_id: str, where: str = "Stripe"
) -> AttentionRequested:
    note = (
        f"{where} has the refund {refund_id} for approval {payout.approval_id} on "
        f"{payout.order_id}, which is recorded here as {payout.status} without it. "
        "Check what the customer has received before paying anything more."
    )
    return _ticket(purchase, payout, "payout_mismatch", Priority.P1, note)


def _approved(payout: Payout) -> str:
    what = payout.money(payout.amount_minor) if payout.amount_minor else "request"
    return f"The approved {what} for {payout.order_id}"


def _while_it_lasts(
    purchase: Purchase, payout: Payout, reason: str, priority: Priority, note: str
) -> AttentionRequested:
    """It closes at the next status. One that needs a person has a ticket or a to-do of its own."""
    condition = Condition.of_payout(payout.approval_id, payout.status, payout.revision)
    ticket = _ticket(purchase, payout, reason, priority, note)
    return ticket.model_copy(update={"condition": condition})


def _ticket(
    purchase: Purchase, payout: Payout, reason: str, priority: Priority, note: str
) -> AttentionRequested:
    return AttentionRequested(
        id=derived_id(payout.approval_id, note),
        conversation_id=purchase.request(payout.approval_id).conversation_id,
        customer_email=purchase.order.customer_email,
        reason=reason,
        priority=priority,
        note=note,
    )
