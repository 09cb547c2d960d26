"""Runs each conversation's turns one at a time, in order, and makes sure that each one ends."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4

from prometheus_client import Counter

from countersign_contracts.base import derived_id, now
from countersign_contracts.conversation import (
    Customer,
    DraftProposed,
    Handoff,
    HandoffRequested,
    MessageReceived,
    Outcome,
    Priority,
    Reply,
    ReplyReady,
    Speaker,
    Step,
    Turn,
)
from countersign_gateway.conversations import transcript, turn_store
from countersign_gateway.conversations.budget import Budget
from countersign_gateway.conversations.history import History, history_of
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.settings import ConversationSettings
from countersign_gateway.conversations.submission import Submission
from countersign_gateway.conversations.transcript import Conversation, Message
from countersign_gateway.conversations.turn_store import StoredTurn, TurnState
from countersign_gateway.masking import Masked, for_a_person
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.telemetry.tracing import continued, current_context

OUTCOMES = Counter("countersign_turns", "Turns closed.", ["outcome"])

WITH_A_PERSON = Reply.handing_off(
    "A member of our team has this conversation and will see your message.",
    Handoff(reason="follow_up"),
)
TIMED_OUT = Reply.handing_off(
    "Sorry, this is taking me too long. I've passed your message to our team, who will reply here.",
    Handoff(reason="timeout", priority=Priority.P2, detail="No service replied in time."),
)
# These report something that has already happened, so the customer hears them whatever else did.
NEWS = {Outcome.REFUND_PENDING, Outcome.REQUEST_PENDING, Outcome.REFUND_WITHDRAWN}


def _is_silenced(conversation: Conversation, turn: StoredTurn) -> bool:
    """A form is assessed even while a person has the conversation, since they may ask for it."""
    return conversation.held and not turn.submission


def _own_reply(conversation: Conversation, turn: StoredTurn) -> Reply | None:
    """For a turn that needs no other service and no model."""
    hidden = " and ".join(for_a_person(turn.masked))
    if not hidden:
        return WITH_A_PERSON if _is_silenced(conversation, turn) else None
    return Reply.handing_off(
        f"For your safety I've hidden the {hidden} in your message, and kept no copy. "
        "A member of our team will reply here.",
        Handoff(reason="sensitive_data", priority=Priority.P2, detail=f"Masked: {hidden}."),
    )


async def _count(outcome: Outcome) -> None:
    OUTCOMES.labels(outcome).inc()


class Turns:
    def __init__(
        self, database: Database, messenger: Messenger, settings: ConversationSettings
    ) -> None:
        self._database, self._messenger = database, messenger
        self._budget = Budget(settings)
        self._timeout = timedelta(seconds=settings.turn_timeout_seconds)

    async def add(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        customer: Customer,
        masked: Masked,
        key: str | None = None,
        reply: Reply | None = None,
        submission: Submission | None = None,
    ) -> StoredTurn:
        """The caller holds the conversation's lock. Given a `reply`, the turn closes with it."""
        turn = StoredTurn(
            id=uuid4(),
            conversation_id=conversation.id,
            customer_email=customer.email,
            vip=customer.vip,
            idempotency_key=key,
            text=masked.text,
            masked=masked.kinds,
            submission=submission,
            trace=current_context(),
            created_at=now(),
        )
        history = await history_of(work.db, conversation, customer.email)
        if not (reply or history.has_unfinished_turn or (reply := _own_reply(conversation, turn))):
            turn = await self._dispatch(work, turn, history)
        await turn_store.add(work.db, turn)
        message = Message(id=turn.id, turn_id=turn.id, role=Speaker.CUSTOMER, text=turn.text)
        await self._messenger.deliver(work, conversation, message)
        if reply:
            await self._close(work, conversation, turn, reply, steps=())
        return turn

    async def take_reply(self, event: ReplyReady) -> None:
        """Needs no inbox: a turn closes once, and each message has an id that repeats with it."""
        async with self._database.transaction() as work:
            conversation = await transcript.find(work.db, event.conversation_id, lock=True)
            if conversation is None:
                return
            unfinished = await turn_store.unfinished(work.db, conversation.id)
            if unfinished and unfinished[0].id == event.turn_id:
                silenced = (
                    _is_silenced(conversation, unfinished[0]) and event.reply.outcome not in NEWS
                )
                reply = WITH_A_PERSON if silenced else event.reply
                steps = None if event.reply is TIMED_OUT else event.steps
                await self._close(work, conversation, unfinished[0], reply, steps)
                await self._start_next(work, conversation, unfinished[1:])
            elif event.reply.outcome in NEWS:
                await self._add_late_news(work, conversation, event)

    async def leave_to_a_person(self, work: UnitOfWork, conversation_id: UUID) -> None:
        """Closes what is unfinished in a held conversation, so that no late reply is sent."""
        if conversation := await transcript.find(work.db, conversation_id, lock=True):
            for turn in await turn_store.unfinished(work.db, conversation_id):
                await self._close(work, conversation, turn, WITH_A_PERSON, steps=None)

    async def hand_off_expired(self) -> None:
        async with self._database.reading() as db:
            expired = await turn_store.expired(db)
        for turn in expired:
            with continued(turn.trace, "watchdog"):
                await self.take_reply(
                    ReplyReady(
                        conversation_id=turn.conversation_id, turn_id=turn.id, reply=TIMED_OUT
                    )
                )

    async def _start_next(
        self, work: UnitOfWork, conversation: Conversation, queued: Sequence[StoredTurn]
    ) -> None:
        """Closes those that need no other service, up to one that does, and starts that one."""
        for turn in queued:
            with continued(turn.trace, "dispatch"):
                if reply := _own_reply(conversation, turn):
                    await self._close(work, conversation, turn, reply, steps=())
                    continue
                history = await history_of(work.db, conversation, turn.customer_email)
                await turn_store.mark_running(work.db, await self._dispatch(work, turn, history))
                return

    async def _dispatch(self, work: UnitOfWork, stored: StoredTurn, history: History) -> StoredTurn:
        """Sends the turn on its way, and returns it as the caller must store it."""
        turn = Turn(
            id=stored.id,
            conversation_id=stored.conversation_id,
            customer=stored.customer,
            text=stored.text,
            asked_at=stored.created_at,
            expires_at=now() + self._timeout,
            history=history.messages,
            photos=history.photos,
            token_allowance=await self._budget.reserve(work.db, stored, history.tokens_spent),
        )
        form = stored.submission
        work.emit(form.event(turn) if form else MessageReceived(id=turn.id, turn=turn))
        running = turn.model_dump(include={"expires_at", "token_allowance"})
        return stored.model_copy(update=running | {"state": TurnState.RUNNING})

    async def _close(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        turn: StoredTurn,
        reply: Reply,
        steps: Sequence[Step] | None,
    ) -> None:
        tokens = await self._budget.settle(work.db, turn, steps)
        await turn_store.mark_closed(work.db, turn, reply, steps or (), tokens)
        work.after_commit.append(partial(_count, reply.outcome))
        message = Message.from_agent(turn_store.reply_id(turn.id), reply, turn.id)
        await self._messenger.deliver(work, conversation, message, reply.focus)
        if reply.draft:
            work.emit(
                DraftProposed(
                    id=derived_id(turn.id, "draft"),
                    conversation_id=conversation.id,
                    turn_id=turn.id,
                    customer=turn.customer,
                    question=turn.text,
                    draft=reply.draft,
                )
            )
        if reply.handoff:
            handoff = HandoffRequested(
                id=derived_id(turn.id, "handoff"),
                conversation_id=conversation.id,
                turn_id=turn.id,
                customer=turn.customer,
                message=turn.text,
                handoff=reply.handoff,
                follow_up=conversation.held,
            )
            await self._messenger.hand_off(work, conversation, handoff)

    async def _add_late_news(
        self, work: UnitOfWork, conversation: Conversation, event: ReplyReady
    ) -> None:
        closing = await transcript.message(work.db, turn_store.reply_id(event.turn_id))
        if closing and closing.outcome != event.reply.outcome:
            message = Message.from_agent(event.id, event.reply, event.turn_id)
            await self._messenger.deliver_once(work, conversation, message, event.reply.focus)
