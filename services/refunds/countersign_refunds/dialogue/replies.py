"""Replies about one order that are the same whether or not its lock is held."""

from uuid import UUID

from countersign_contracts.conversation import Handoff, Outcome, Reply
from countersign_contracts.money import format_money
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import RequestState, Units
from countersign_refunds.dialogue import wording
from countersign_refunds.dialogue.memory import Memory
from countersign_refunds.kinds.kind import Assessment, Declined, Entitlement, NeedsPerson
from countersign_refunds.policy.policy import Policy


def about(
    purchase: Purchase, outcome: Outcome, text: str, approval_id: UUID | None = None
) -> Reply:
    focus = Memory(order_ids=(purchase.order.id,)).focus()
    return Reply(outcome=outcome, text=text, focus=focus, approval_id=approval_id)


def already_asked(purchase: Purchase, units: Units, *, additional: bool) -> Reply | None:
    """The status of the open request that this one repeats, if it does."""
    nothing_new = not units.keys() & purchase.remaining.keys()
    for request in reversed(purchase.claims):
        repeats = request.grant.units == units and not additional
        overlaps = nothing_new and request.grant.units.keys() & units.keys()
        if request.state is not RequestState.PAID and (repeats or overlaps):
            text = wording.request_status(request)
            return about(purchase, Outcome.REFUND_STATUS, text, request.approval_id)
    return None


def refund_of(purchase: Purchase, units: Units) -> Request:
    return Request(order_id=purchase.order.id, terms=Terms(lines=purchase.order.listing(units)))


def to_assessment(
    verdict: Assessment, asked: Request, purchase: Purchase, policy: Policy, approval_id: UUID
) -> Reply:
    if not isinstance(verdict, Entitlement):
        return refusal(verdict, asked, purchase, policy)
    outcome = Outcome.REFUND_PENDING if asked.is_refund else Outcome.REQUEST_PENDING
    text = wording.requested(verdict, is_refund=asked.is_refund)
    return about(purchase, outcome, text, approval_id)


def refusal(
    verdict: Declined | NeedsPerson, asked: Request, purchase: Purchase, policy: Policy
) -> Reply:
    order = purchase.order
    if isinstance(verdict, Declined):
        outcome = Outcome.REFUND_DECLINED if asked.is_refund else Outcome.REQUEST_DECLINED
        return about(purchase, outcome, wording.declined(verdict))
    why = wording.HANDOFFS[verdict].format(id=order.id)
    paid = format_money(order.paid_minor, order.currency)
    facts = [wording.status(purchase, policy), f"Paid: {paid}.", *cautions(purchase)]
    handoff = Handoff(reason=verdict, detail=" ".join(facts))
    reply = Reply.handing_off(f"{why} I've passed this to a person, who will reply here.", handoff)
    return reply.model_copy(update={"focus": Memory(order_ids=(order.id,)).focus()})
