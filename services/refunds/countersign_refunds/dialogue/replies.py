"""Replies about one order that are the same whether or not its lock is held."""

from collections.abc import Sequence
from uuid import UUID

from countersign_contracts.conversation import Handoff, Outcome, Reply, RequestInReply
from countersign_contracts.language import ENGLISH, _, ngettext, speaking
from countersign_contracts.money import format_money
from countersign_contracts.refunds import ApprovalStatus
from countersign_contracts.requests import Request, Terms
from countersign_refunds.books.changes import cautions
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.dialogue import wording
from countersign_refunds.kinds.kind import Declined, Entitlement, NeedsPerson, why_a_person
from countersign_refunds.policy.policy import Policy
from countersign_refunds.understanding.agenda import Agenda


def about(
    purchase: Purchase, outcome: Outcome, text: str, approval_id: UUID | None = None
) -> Reply:
    discussed = (approval_id,) if approval_id else ()
    focus = Agenda(order_ids=(purchase.order.id,), discussed=discussed).focus()
    return Reply(outcome=outcome, text=text, focus=focus, approval_id=approval_id)


def not_found(typed: str) -> Reply:
    text = _(
        "I can't find {order} on your account. Please check the reference, and that you are "
        "signed in. You can also ask me to list your orders, or ask for a person."
    )
    return Reply(outcome=Outcome.ORDER_NOT_FOUND, text=text.format(order=typed))


def no_orders() -> Reply:
    text = _(
        "I can't find any orders on your account. Please check that you are signed in, "
        "or ask for a person."
    )
    return Reply(outcome=Outcome.ORDER_NOT_FOUND, text=text)


def shop_is_down() -> Reply:
    text = _(
        "The shop's order system is not answering, so nothing has been changed. Please try again "
        "in a few minutes."
    )
    return Reply(outcome=Outcome.SHOP_UNAVAILABLE, text=text)


def offer_of_a_code() -> Reply:
    text = _(
        "I can help with that once I know the order is yours. I can mail a code to the address "
        "that you ordered with, and then we'll carry on from here."
    )
    return Reply(outcome=Outcome.NEEDS_SIGN_IN, text=text)


def nothing_changed(agenda: Agenda) -> Reply:
    text = _("All right, I've changed nothing. Tell me if you'd like something else.")
    focus = Agenda(order_ids=agenda.order_ids).focus()
    return Reply(outcome=Outcome.SMALLTALK, text=text, focus=focus)


def already_asked(purchase: Purchase, asked: Request, *, additional: bool) -> Reply | None:
    """The status of the open request that this one repeats, if it does."""
    everything = Terms(lines=purchase.order.listing()).units if asked.is_refund else {}
    units = asked.terms.units or everything
    nothing_new = not units.keys() & purchase.remaining.keys()
    for request in reversed(purchase.standing):
        is_twin = request.kind == asked.kind and (
            (request.grant.units == units and not additional)
            if units
            else request.terms == asked.terms
        )
        overlaps = nothing_new and request.grant.units.keys() & units.keys()
        if not request.is_done and (is_twin or overlaps):
            return status_of(request, purchase)
    return None


def status_of(request: OpenedRequest, purchase: Purchase) -> Reply:
    text = wording.request_status(request, purchase)
    return about(purchase, Outcome.REFUND_STATUS, text, request.approval_id)


def opened(
    entitlement: Entitlement, asked: Request, purchase: Purchase, approval_id: UUID
) -> Reply:
    outcome = Outcome.REFUND_PENDING if asked.is_refund else Outcome.REQUEST_PENDING
    summary = wording.summary(entitlement, purchase.order)
    text = _("I've asked our team to {summary}.").format(summary=summary)
    reply = about(purchase, outcome, wording.sentences(text, entitlement.explanation), approval_id)
    return reply.model_copy(update={"requests": (shown(entitlement, asked, approval_id),)})


def together(replies: Sequence[Reply]) -> list[Reply]:
    """Says once, after the last request that was opened, what happens next."""
    replies, pending = list(replies), [reply for reply in replies if reply.requests]
    if pending:
        promise = ngettext(
            "A person reviews every request, and I'll tell you here as soon as they decide.",
            "A person reviews each of these, and I'll tell you here as soon as they decide.",
            len(pending),
        )
        last = pending[-1]
        replies[replies.index(last)] = last.model_copy(update={"text": f"{last.text} {promise}"})
    return replies


def shown(entitlement: Entitlement, asked: Request, approval_id: UUID | None) -> RequestInReply:
    return RequestInReply.model_validate(
        dict(asked) | vars(entitlement) | {"approval_id": approval_id}
    )


def withdrawal(request: OpenedRequest, status: ApprovalStatus, approved_minor: int | None) -> Reply:
    outcome = Outcome.REFUND_STATUS
    if status is ApprovalStatus.WITHDRAWN:
        outcome, text = Outcome.REFUND_WITHDRAWN, _("I've withdrawn your {request}.")
    elif status is ApprovalStatus.APPROVED:
        request = request.model_copy(update={"approved_minor": approved_minor})
        text = _(
            "Our team has already approved your {request}, so I can't withdraw it. "
            "Ask for a person if you need to."
        )
    else:
        text = _("Your {request} is already closed, and nothing was done.")
    return Reply(
        outcome=outcome,
        text=text.format(request=wording.described(request)),
        focus=Agenda(order_ids=(request.order_id,)).focus(),
        approval_id=request.approval_id,
    )


def refusal(
    verdict: Declined | NeedsPerson, asked: Request, purchase: Purchase, policy: Policy
) -> Reply:
    order = purchase.order
    if isinstance(verdict, Declined):
        outcome = Outcome.REFUND_DECLINED if asked.is_refund else Outcome.REQUEST_DECLINED
        offer = _("If you'd like someone to take a look, just ask for a person.")
        return about(purchase, outcome, f"{verdict.text} {offer}")
    with speaking(ENGLISH):
        paid = format_money(order.paid_minor, order.currency)
        facts = [wording.status(purchase, policy), f"Paid: {paid}.", *cautions(purchase)]
    handoff = Handoff(reason=verdict, detail=" ".join(facts))
    passed_on = _("I've passed this to a person, who will reply here.")
    reply = Reply.handing_off(f"{why_a_person(verdict, order)} {passed_on}", handoff)
    return reply.model_copy(update={"focus": Agenda(order_ids=(order.id,)).focus()})


def nothing_in_its_place() -> Reply:
    text = _("I have not asked for anything new. Tell me if you'd still like me to.")
    return Reply(outcome=Outcome.REFUND_STATUS, text=text)
