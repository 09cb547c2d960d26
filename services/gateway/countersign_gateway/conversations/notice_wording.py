"""What a customer is told of a decision or a payout, in the language being spoken."""

from uuid import UUID

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Outcome, Speaker
from countersign_contracts.language import _, spoken
from countersign_contracts.money import format_money
from countersign_contracts.refunds import (
    ApprovalDecided,
    ApprovalStatus,
    ApprovalSuperseded,
    PayoutStatus,
    RefundSettled,
    RequestEvent,
)
from countersign_contracts.requests import Method, Reason
from countersign_gateway.conversations.transcript import Message

_FOR_OTHER_KINDS = {
    Outcome.REFUND_PENDING: Outcome.REQUEST_PENDING,
    Outcome.REFUND_APPROVED: Outcome.REQUEST_APPROVED,
    Outcome.REFUND_REJECTED: Outcome.REQUEST_REJECTED,
    Outcome.REFUND_PAID: Outcome.REQUEST_DONE,
}


def decision_notice(event: ApprovalDecided) -> Message | None:
    # Goodwill is staff's own idea, so the customer hears of it only if they get it.
    if event.reason is Reason.GOODWILL and not (event.approved_minor or event.customer_message):
        return None
    if event.status is ApprovalStatus.REJECTED:
        text = _("Our team has reviewed the {request} and declined it.")
        declined = text.format(request=event.described)
        return _notice(event, Outcome.REFUND_REJECTED, declined, event.customer_message)
    if event.status is ApprovalStatus.EXPIRED:
        return _notice(event, Outcome.REFUND_EXPIRED, _expired(event))
    if event.approved_minor is None:
        return None
    instructions = (event.translations.get(spoken()) or event).instructions
    paragraphs = _approved(event), instructions, event.customer_message
    return _notice(event, Outcome.REFUND_APPROVED, *paragraphs)


def _expired(event: ApprovalDecided) -> str:
    if event.is_refund:
        text = _(
            "Sorry, nobody was able to review the {request} in time, so the request has expired "
            "and nothing was paid. Our team has been told."
        )
    else:
        text = _(
            "Sorry, nobody was able to review the {request} in time, so the request has expired "
            "and nothing was done. Our team has been told."
        )
    return text.format(request=event.described)


def _approved(event: ApprovalDecided) -> str:
    if not event.is_refund:
        text = _("Our team has approved the {request}. I'll tell you when it is done.")
    elif event.approved_minor == event.amount_minor:
        text = _("Our team has approved a {refund}.")
    else:
        text = _("Our team has approved a {refund}, of the {amount} requested.")
    approved = event.model_copy(update={"amount_minor": event.approved_minor}).described
    asked = format_money(event.amount_minor, event.currency)
    sentences = [text.format(request=approved, refund=approved, amount=asked)]
    if event.left_out:
        left_out = ", ".join(map(str, event.left_out))
        sentences.append(_("Not approved: {items}.").format(items=left_out))
    return " ".join(sentences)


def payout_notice(event: RefundSettled) -> Message | None:
    if event.cause == "never_arrived":
        text = _(
            "The goods for your {request} have not reached us, so it has expired. If you have sent "
            "them, please ask for a person."
        )
        return _notice(event, Outcome.REFUND_EXPIRED, text.format(request=event.described))
    if event.status is PayoutStatus.FAILED and not event.cause:
        text = _(
            "Sorry, your {request} did not go through. Our team has been told and will follow up."
        )
        return _notice(event, Outcome.REFUND_FAILED, text.format(request=event.described))
    if event.status is not PayoutStatus.SUCCEEDED:
        return None
    sentences = [_carried_out(event)]
    if event.withheld_minor:
        arrived = ", ".join(map(str, event.terms.lines))
        sentences.append(_("It is for what reached us: {items}.").format(items=arrived))
    return _notice(event, Outcome.REFUND_PAID, " ".join(sentences))


def _carried_out(event: RefundSettled) -> str:
    if not event.is_refund:
        return _("Your {request} has been carried out.").format(request=event.described)
    if event.terms.method is Method.STORE_CREDIT:
        text = _("The shop has issued your {refund}.")
    elif event.by_hand_minor == event.amount_minor:
        text = _("The shop has sent your {refund}. It may take a few days to reach you.")
    elif event.by_hand_minor:
        text = _(
            "Of your {refund}, {by_card} has been paid to your card, and the shop has sent the "
            "other {by_hand} separately. Your bank may take a few days to show it."
        )
    else:
        text = _("Your {refund} has been paid. Your bank may take a few days to show it.")
    return text.format(
        refund=event.described,
        by_card=format_money(event.amount_minor - event.by_hand_minor, event.currency),
        by_hand=format_money(event.by_hand_minor, event.currency),
    )


def superseded_notices(event: ApprovalSuperseded) -> list[Message]:
    """They do not say what changed: the order may be someone else's by now."""
    text = _("Something has changed since you asked, so the {request} is closed.")
    closed = text.format(request=event.described)
    if event.replaced_by is None:
        outlook = _("A member of our team will look into it and reply here.")
        return [_notice(event, Outcome.REFUND_SUPERSEDED, f"{closed} {outlook}")]
    fresh = event.model_copy(
        update={
            "approval_id": event.replaced_by,
            "summary": event.replacement,
            "translations": event.replacement_translations,
        }
    )
    text = _(
        "Instead I've asked our team to {summary}, and I'll tell you here as soon as they decide."
    )
    return [
        _notice(event, Outcome.REFUND_SUPERSEDED, closed),
        _notice(fresh, Outcome.REFUND_PENDING, text.format(summary=fresh.spoken_summary)),
    ]


def _notice(event: RequestEvent, outcome: Outcome, *paragraphs: str) -> Message:
    return Message(
        id=notice_id(event, outcome),
        role=Speaker.AGENT,
        outcome=outcome if event.is_refund else _FOR_OTHER_KINDS.get(outcome, outcome),
        text="\n\n".join(filter(None, paragraphs)),
        approval_id=event.approval_id,
    )


def notice_id(event: RequestEvent, outcome: Outcome) -> UUID:
    """One for each approval and outcome, so that no news is ever told twice."""
    return derived_id(event.approval_id, outcome)
