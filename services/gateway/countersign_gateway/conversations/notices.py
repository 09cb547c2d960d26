"""Messages that reach a conversation outside any turn: a decision, a payout, a person's reply."""

from collections.abc import Callable, Sequence

from countersign_contracts.conversation import Outcome, Speaker
from countersign_contracts.language import _, speaking
from countersign_contracts.refunds import (
    ApprovalDecided,
    ApprovalSuperseded,
    RefundSettled,
    RequestEvent,
)
from countersign_contracts.requests import Reason
from countersign_contracts.team import HoldChanged, PersonReplied
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.notice_wording import (
    decision_notice,
    notice_id,
    payout_notice,
    superseded_notices,
)
from countersign_gateway.conversations.transcript import Message
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import UnitOfWork

_MILESTONES = (Outcome.REFUND_APPROVED, Outcome.REFUND_FAILED, Outcome.REFUND_SUPERSEDED)


class Notices:
    def __init__(self, messenger: Messenger) -> None:
        self._messenger = messenger

    async def tell_of_decision(self, event: ApprovalDecided, work: UnitOfWork) -> None:
        await self._tell(event, work, lambda: [decision_notice(event)])

    async def tell_of_supersession(self, event: ApprovalSuperseded, work: UnitOfWork) -> None:
        await self._tell(event, work, lambda: superseded_notices(event))

    async def tell_of_payout(self, event: RefundSettled, work: UnitOfWork) -> None:
        await self._tell(event, work, lambda: [payout_notice(event)])

    async def pass_on_reply(self, event: PersonReplied, work: UnitOfWork) -> None:
        conversation = await transcript.find(work.db, event.conversation_id, lock=True)
        if conversation is None:
            return
        is_fixed_text = event.outcome is Outcome.HANDOFF
        with speaking(conversation.language):
            text = _(event.text) if is_fixed_text else event.text
        reply = Message(
            id=event.id,
            role=Speaker.PERSON if event.outcome is Outcome.PERSON_REPLY else Speaker.AGENT,
            outcome=event.outcome,
            citations=event.citations,
            text=text,
            author=None if is_fixed_text else event.author,
        )
        await self._messenger.deliver_once(work, conversation, reply)

    async def _tell(
        self, event: RequestEvent, work: UnitOfWork, word: Callable[[], Sequence[Message | None]]
    ) -> None:
        if event.conversation_id is None:
            return
        conversation = await transcript.find(work.db, event.conversation_id, lock=True)
        if conversation is None:
            return
        with speaking(conversation.language):
            notices = [notice for notice in word() if notice]
        approved, *final = (notice_id(event, outcome) for outcome in _MILESTONES)
        told = await transcript.among(work.db, [approved, *final, *(n.id for n in notices)])
        # A failure or a supersession is final, so any news that arrives after it is stale.
        if not notices or told & {*final, *(notice.id for notice in notices)}:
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
