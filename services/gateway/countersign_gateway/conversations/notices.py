"""Messages that reach a conversation outside any turn: a decision, a payout, a person's reply."""

from uuid import UUID

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import HoldChanged, Outcome, PersonReplied, Speaker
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
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.transcript import Message
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import UnitOfWork

_FOR_OTHER_KINDS = {
    Outcome.REFUND_PENDING: Outcome.REQUEST_PENDING,
    Outcome.REFUND_APPROVED: Outcome.REQUEST_APPROVED,
    Outcome.REFUND_REJECTED: Outcome.REQUEST_REJECTED,
    Outcome.REFUND_PAID: Outcome.REQUEST_DONE,
}
_MILESTONES = (Outcome.REFUND_APPROVED, Outcome.REFUND_FAILED, Outcome.REFUND_SUPERSEDED)


def decision_notice(event: ApprovalDecided) -> Message | None:
    # Goodwill is staff's own idea, so the customer hears of it only if they get it.
    if event.reason is Reason.GOODWILL and not (event.approved_minor or event.customer_message):
        return None
    if event.status is ApprovalStatus.REJECTED:
        text = f"Our team has reviewed the {event.described} and declined it."
        return _notice(event, Outcome.REFUND_REJECTED, text, event.customer_message)
    if event.status is ApprovalStatus.EXPIRED:
        text = (
            f"Sorry, nobody was able to review the {event.described} in time, so the request has "
            f"expired and nothing was {'paid' if event.is_refund else 'done'}. Our team has been "
            "told."
        )
        return _notice(event, Outcome.REFUND_EXPIRED, text)
    if event.approved_minor is None:
        return None
    approved = event.model_copy(update={"amount_minor": event.approved_minor}).described
    if not event.is_refund:
        text = f"Our team has approved the {approved}. I'll tell you when it is done."
    elif event.approved_minor == event.amount_minor:
        text = f"Our team has approved a {approved}."
    else:
        asked = format_money(event.amount_minor, event.currency)
        text = f"Our team has approved a {approved}, of the {asked} requested."
    if event.left_out:
        text += f" Not approved: {', '.join(map(str, event.left_out))}."
    return _notice(event, Outcome.REFUND_APPROVED, text, event.instructions, event.customer_message)


def payout_notice(event: RefundSettled) -> Message | None:
    what = event.described
    if event.cause == "never_arrived":
        text = (
            f"The goods for your {what} have not reached us, so it has expired. If you have sent "
            "them, please ask for a person."
        )
        return _notice(event, Outcome.REFUND_EXPIRED, text)
    if event.status is PayoutStatus.FAILED and not event.cause:
        text = f"Sorry, your {what} did not go through. Our team has been told and will follow up."
        return _notice(event, Outcome.REFUND_FAILED, text)
    if event.status is not PayoutStatus.SUCCEEDED:
        return None
    if not event.is_refund:
        text = f"Your {what} has been carried out."
    elif event.terms.method is Method.STORE_CREDIT:
        text = f"The shop has issued your {what}."
    elif event.by_hand_minor == event.amount_minor:
        text = f"The shop has sent your {what}. It may take a few days to reach you."
    elif event.by_hand_minor:
        by_card = format_money(event.amount_minor - event.by_hand_minor, event.currency)
        text = (
            f"Of your {what}, {by_card} has been paid to your card, and the shop has sent the "
            f"other {format_money(event.by_hand_minor, event.currency)} separately. Your bank may "
            "take a few days to show it."
        )
    else:
        text = f"Your {what} has been paid. Your bank may take a few days to show it."
    if event.withheld_minor:
        text += f" It is for what reached us: {', '.join(map(str, event.terms.lines))}."
    return _notice(event, Outcome.REFUND_PAID, text)


def superseded_notices(event: ApprovalSuperseded) -> list[Message]:
    """They do not say what changed: the order may be someone else's by now."""
    closed = f"Something has changed since you asked, so the {event.described} is closed."
    if event.replaced_by is None:
        text = f"{closed} A member of our team will look into it and reply here."
        return [_notice(event, Outcome.REFUND_SUPERSEDED, text)]
    fresh = event.model_copy(update={"approval_id": event.replaced_by})
    text = (
        f"Instead I've asked our team to {event.replacement}, and I'll tell you here as soon as "
        "they decide."
    )
    return [
        _notice(event, Outcome.REFUND_SUPERSEDED, closed),
        _notice(fresh, Outcome.REFUND_PENDING, text),
    ]


def _notice(event: RequestEvent, outcome: Outcome, *paragraphs: str) -> Message:
    return Message(
        id=_notice_id(event, outcome),
        role=Speaker.AGENT,
        outcome=outcome if event.is_refund else _FOR_OTHER_KINDS.get(outcome, outcome),
        text="\n\n".join(filter(None, paragraphs)),
        approval_id=event.approval_id,
    )


def _notice_id(event: RequestEvent, outcome: Outcome) -> UUID:
    """One for each approval and outcome, so that no news is ever told twice."""
    return derived_id(event.approval_id, outcome)


class Notices:
    def __init__(self, messenger: Messenger) -> None:
        self._messenger = messenger

    async def tell_of_decision(self, event: ApprovalDecided, work: UnitOfWork) -> None:
        if notice := decision_notice(event):
            await self._tell(event, work, notice)

    async def tell_of_supersession(self, event: ApprovalSuperseded, work: UnitOfWork) -> None:
        await self._tell(event, work, *superseded_notices(event))

    async def tell_of_payout(self, event: RefundSettled, work: UnitOfWork) -> None:
        if notice := payout_notice(event):
            await self._tell(event, work, notice)

    async def pass_on_reply(self, event: PersonReplied, work: UnitOfWork) -> None:
        reply = Message(
            id=event.id,
            role=Speaker.PERSON if event.outcome is Outcome.PERSON_REPLY else Speaker.AGENT,
            outcome=event.outcome,
            citations=event.citations,
            text=event.text,
            author=None if event.outcome is Outcome.HANDOFF else event.author,
        )
        if conversation := await transcript.find(work.db, event.conversation_id, lock=True):
            await self._messenger.deliver_once(work, conversation, reply)

    async def _tell(self, event: RequestEvent, work: UnitOfWork, *notices: Message) -> None:
        if event.conversation_id is None:
            return
        conversation = await transcript.find(work.db, event.conversation_id, lock=True)
        approved, *final = (_notice_id(event, outcome) for outcome in _MILESTONES)
        told = await transcript.among(work.db, [approved, *final, *(n.id for n in notices)])
        # A failure or a supersession is final, so any news that arrives after it is stale.
        if conversation is None or told & {*final, *(notice.id for notice in notices)}:
            return
        unheard_of = event.reason is Reason.GOODWILL and approved not in told
        if unheard_of and isinstance(event, ApprovalSuperseded):
            return
        if isinstance(event, RefundSettled) and approved not in told:
            raise NotYet("the customer has not yet been told of the approval")
        for notice in notices:
            await self._messenger.deliver(work, conversation, notice)


async def change_hold(event: HoldChanged, work: UnitOfWork) -> None:
    await transcript.revise_hold(
        work.db, event.conversation_id, held=event.held, revision=event.revision
    )
