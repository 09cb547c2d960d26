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
    RefundEvent,
    RefundSettled,
)
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.transcript import Message
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import UnitOfWork

_MILESTONES = (Outcome.REFUND_APPROVED, Outcome.REFUND_FAILED, Outcome.REFUND_SUPERSEDED)


def decision_notice(event: ApprovalDecided) -> Message | None:
    asked = format_money(event.amount_minor, event.currency)
    if event.status is ApprovalStatus.REJECTED:
        text = f"Our team has reviewed the refund of {asked} for {event.order_id} and declined it."
        return _notice(event, Outcome.REFUND_REJECTED, text, event.customer_message)
    if event.status is ApprovalStatus.EXPIRED:
        text = (
            f"Sorry, nobody was able to review the refund of {asked} for {event.order_id} in time, "
            "so the request has expired and nothing was paid. Our team has been told."
        )
        return _notice(event, Outcome.REFUND_EXPIRED, text)
    if event.approved_minor is None:
        return None
    approved = format_money(event.approved_minor, event.currency)
    of_asked = "" if approved == asked else f", of the {asked} requested"
    text = f"Our team has approved a refund of {approved} for {event.order_id}{of_asked}."
    return _notice(event, Outcome.REFUND_APPROVED, text, event.customer_message)


def payout_notice(event: RefundSettled) -> Message | None:
    refund = f"refund of {format_money(event.amount_minor, event.currency)} for {event.order_id}"
    if event.status is PayoutStatus.FAILED and not event.superseded:
        text = (
            f"Sorry, your {refund} did not go through. Our team has been told and will follow up."
        )
        return _notice(event, Outcome.REFUND_FAILED, text)
    if event.status is not PayoutStatus.SUCCEEDED:
        return None
    if event.by_hand_minor == event.amount_minor:
        text = f"The shop has sent your {refund}. It may take a few days to reach you."
    elif event.by_hand_minor:
        by_card = format_money(event.amount_minor - event.by_hand_minor, event.currency)
        text = (
            f"Of your {refund}, {by_card} has been paid to your card, and the shop has sent the "
            f"other {format_money(event.by_hand_minor, event.currency)} separately. Your bank may "
            "take a few days to show it."
        )
    else:
        text = f"Your {refund} has been paid. Your bank may take a few days to show it."
    return _notice(event, Outcome.REFUND_PAID, text)


def superseded_notices(event: ApprovalSuperseded) -> list[Message]:
    """They do not say what changed: the order may be someone else's by now."""
    closed = (
        f"Something about {event.order_id} has changed since you asked, so the request for "
        f"{format_money(event.amount_minor, event.currency)} is closed."
    )
    if event.replacement_minor is None:
        text = f"{closed} A member of our team will look into it and reply here."
        return [_notice(event, Outcome.REFUND_SUPERSEDED, text)]
    fresh = event.model_copy(update={"approval_id": event.replaced_by})
    text = (
        f"I've asked our team to refund {format_money(event.replacement_minor, event.currency)} "
        "instead, and I'll tell you here as soon as they decide."
    )
    return [
        _notice(event, Outcome.REFUND_SUPERSEDED, closed),
        _notice(fresh, Outcome.REFUND_PENDING, text),
    ]


def _notice(event: RefundEvent, outcome: Outcome, *paragraphs: str) -> Message:
    return Message(
        id=_notice_id(event, outcome),
        role=Speaker.AGENT,
        outcome=outcome,
        text="\n\n".join(filter(None, paragraphs)),
        approval_id=event.approval_id,
    )


def _notice_id(event: RefundEvent, outcome: Outcome) -> UUID:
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

    async def _tell(self, event: RefundEvent, work: UnitOfWork, *notices: Message) -> None:
        conversation = await transcript.find(work.db, event.conversation_id, lock=True)
        approved, *final = (_notice_id(event, outcome) for outcome in _MILESTONES)
        told = await transcript.among(work.db, [approved, *final, *(n.id for n in notices)])
        # A failure or a supersession is final, so any news that arrives after it is stale.
        if conversation is None or told & {*final, *(notice.id for notice in notices)}:
            return
        if isinstance(event, RefundSettled) and approved not in told:
            raise NotYet("the customer has not yet been told of the approval")
        for notice in notices:
            await self._messenger.deliver(work, conversation, notice)


async def change_hold(event: HoldChanged, work: UnitOfWork) -> None:
    await transcript.revise_hold(
        work.db, event.conversation_id, held=event.held, revision=event.revision
    )
