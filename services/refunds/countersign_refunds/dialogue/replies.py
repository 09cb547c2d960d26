"""Replies about one order that are the same whether or not its lock is held."""

from uuid import UUID

from countersign_contracts.conversation import Handoff, Outcome, Reply, RequestInReply
from countersign_contracts.money import format_money
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState, Units
from countersign_refunds.dialogue import wording
from countersign_refunds.dialogue.memory import Memory
from countersign_refunds.kinds.kind import Declined, Entitlement, NeedsPerson, why_a_person
from countersign_refunds.policy.policy import Policy


def about(
    purchase: Purchase, outcome: Outcome, text: str, approval_id: UUID | None = None
) -> Reply:
    focus = Memory(order_ids=(purchase.order.id,)).focus()
    return Reply(outcome=outcome, text=text, focus=focus, approval_id=approval_id)


def already_asked(purchase: Purchase, units: Units, *, additional: bool) -> Reply | None:
    """The status of the open request that this one repeats, if it does."""
    nothing_new = not units.keys() & purchase.remaining.keys()
    for request in reversed(purchase.standing):
        repeats = request.grant.units == units and not additional
        overlaps = nothing_new and request.grant.units.keys() & units.keys()
        if request.state is not RequestState.PAID and (repeats or overlaps):
            return status_of(request, purchase)
    return None


def already_submitted(purchase: Purchase, asked: Request) -> Reply | None:
    """A form says how many, so only a request for what is no longer free is a repeat."""
    for request in purchase.standing:
        is_twin = (request.kind, request.terms) == (asked.kind, asked.terms)
        if is_twin and not request.terms.lines and not request.is_done:
            return status_of(request, purchase)
    units = asked.terms.units or (
        Terms(lines=purchase.order.listing()).units if asked.is_refund else {}
    )
    return already_asked(purchase, units, additional=True)


def status_of(request: OpenedRequest, purchase: Purchase) -> Reply:
    text = wording.request_status(request, purchase)
    return about(purchase, Outcome.REFUND_STATUS, text, request.approval_id)


def opened(
    entitlement: Entitlement, asked: Request, purchase: Purchase, approval_id: UUID
) -> Reply:
    outcome = Outcome.REFUND_PENDING if asked.is_refund else Outcome.REQUEST_PENDING
    text = wording.requested(entitlement, is_refund=asked.is_refund)
    reply = about(purchase, outcome, text, approval_id)
    return reply.model_copy(update={"requests": (shown(entitlement, asked, approval_id),)})


def shown(entitlement: Entitlement, asked: Request, approval_id: UUID | None) -> RequestInReply:
    return RequestInReply.model_validate(
        dict(asked) | vars(entitlement) | {"approval_id": approval_id}
    )


def refusal(
    verdict: Declined | NeedsPerson, asked: Request, purchase: Purchase, policy: Policy
) -> Reply:
    order = purchase.order
    if isinstance(verdict, Declined):
        outcome = Outcome.REFUND_DECLINED if asked.is_refund else Outcome.REQUEST_DECLINED
        return about(purchase, outcome, wording.declined(verdict))
    why = why_a_person(verdict, order)
    paid = format_money(order.paid_minor, order.currency)
    facts = [wording.status(purchase, policy), f"Paid: {paid}.", *cautions(purchase)]
    handoff = Handoff(reason=verdict, detail=" ".join(facts))
    reply = Reply.handing_off(f"{why} I've passed this to a person, who will reply here.", handoff)
    return reply.model_copy(update={"focus": Memory(order_ids=(order.id,)).focus()})
