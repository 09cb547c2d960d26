"""Messages that reach a conversation outside any turn: a decision, a payout, a person's reply."""

from contextlib import suppress
from uuid import UUID

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import HoldChanged, Outcome, PersonReplied, Speaker
from countersign_contracts.money import format_money
from countersign_contracts.refunds import (
    ApprovalDecided,
    ApprovalStatus,
    PayoutStatus,
    RefundEvent,
    RefundSettled,
)
from countersign_gateway import transcript
from countersign_gateway.courier import Courier
from countersign_gateway.transcript import Message
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.write_behind import Outdated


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
    if event.status is PayoutStatus.FAILED:
        text = (
            f"Sorry, your {refund} did not go through. Our team has been told and will follow up."
        )
        return _notice(event, Outcome.REFUND_FAILED, text)
    if event.status is not PayoutStatus.SUCCEEDED:
        return None
    if event.sent_by_shop:
        text = f"Your {refund} has been issued. The shop will send you the money."
    elif event.manual_minor:
        by_card = format_money(event.amount_minor - event.manual_minor, event.currency)
        text = (
            f"Of your {refund}, {by_card} has been paid to your card. Your bank may take a few "
            f"days to show it. Our team will return the other "
            f"{format_money(event.manual_minor, event.currency)} separately."
        )
    else:
        text = f"Your {refund} has been paid. Your bank may take a few days to show it."
    return _notice(event, Outcome.REFUND_PAID, text)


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
    def __init__(self, database: Database, courier: Courier) -> None:
        self._database, self._courier = database, courier

    async def tell_of_decision(self, event: ApprovalDecided) -> None:
        if notice := decision_notice(event):
            await self._tell(event, notice)

    async def tell_of_payout(self, event: RefundSettled) -> None:
        if notice := payout_notice(event):
            await self._tell(event, notice)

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
            await self._courier.deliver_once(work, conversation, reply)

    async def _tell(self, event: RefundEvent, notice: Message) -> None:
        """Looks, then writes unless the conversation has changed meanwhile: two statements."""
        approved = _notice_id(event, Outcome.REFUND_APPROVED)
        failed = _notice_id(event, Outcome.REFUND_FAILED)
        while True:
            seen, told = await transcript.glance(
                self._database.direct, event.conversation_id, (notice.id, approved, failed)
            )
            # A failure is final, so a success that arrives after it is stale.
            if seen is None or notice.id in told or failed in told:
                return
            if isinstance(event, RefundSettled) and approved not in told:
                raise NotYet("the customer has not yet been told of the approval")
            with suppress(Outdated):
                async with self._database.transaction() as work:
                    conversation = await transcript.lock_unchanged(work.db, seen)
                    # A help desk's conversation comes back, empty, under its id after an erasure.
                    if seen.channel == transcript.CHAT or await work.is_first_to_receive(event):
                        await self._courier.deliver(work, conversation, notice)
                return


async def change_hold(event: HoldChanged, work: UnitOfWork) -> None:
    await transcript.revise_hold(
        work.db, event.conversation_id, held=event.held, revision=event.revision
    )
