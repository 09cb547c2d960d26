"""Runs each conversation's turns one at a time, in order, and makes sure that each one ends."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4

from prometheus_client import Counter

from countersign_contracts.base import derived_id, now
from countersign_contracts.conversation import (
    Customer,
    Handoff,
    Outcome,
    Reply,
    ReplyReady,
    Speaker,
    Step,
    Turn,
)
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.language import LANGUAGES, speaking
from countersign_contracts.team import DraftProposed, HandoffRequested
from countersign_gateway.conversations import own_replies, transcript, turn_store
from countersign_gateway.conversations.budget import Budget
from countersign_gateway.conversations.history import History, history_of
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.settings import ConversationSettings
from countersign_gateway.conversations.submission import Confirmation, Submission
from countersign_gateway.conversations.transcript import Conversation, Message
from countersign_gateway.conversations.turn_store import StoredTurn, TurnState
from countersign_gateway.masking import Masked, for_a_person
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.telemetry.tracing import continued, current_context

OUTCOMES = Counter("countersign_turns", "Turns closed.", ["outcome"])

NEWS = {Outcome.REFUND_PENDING, Outcome.REQUEST_PENDING, Outcome.REFUND_WITHDRAWN}


def _is_news(reply: Reply) -> bool:
    """It reports something that has happened, so the customer hears it whatever else did."""
    return reply.outcome in NEWS or any(request.approval_id for request in reply.requests)


def _is_silenced(conversation: Conversation, turn: StoredTurn) -> bool:
    """A form is assessed even while a person has the conversation, since they may ask for it."""
    return conversation.held and not turn.submission


def _own_reply(conversation: Conversation, turn: StoredTurn) -> Reply | None:
    """For a turn that needs no other service and no model."""
    with speaking(conversation.language):
        if hidden := for_a_person(turn.masked):
            return own_replies.sensitive_data(hidden)
        return own_replies.with_a_person() if _is_silenced(conversation, turn) else None


def _with_a_warning(handoff: Handoff) -> Handoff:
    detail = f"It came by mail, so its sender is not proved. {handoff.detail}"
    return handoff.model_copy(update={"detail": detail.strip()})


async def _count(outcome: Outcome) -> None:
    OUTCOMES.labels(outcome).inc()


class Turns:
    def __init__(
        self,
        database: Database,
        messenger: Messenger,
        settings: ConversationSettings,
        *,
        mails_codes: bool,
    ) -> None:
        self._mails_codes = mails_codes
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
        submission: Submission | Confirmation | None = None,
        id: UUID | None = None,
        proven: bool = True,
        network: str | None = None,
        shown_as: str | None = None,
    ) -> StoredTurn:
        """The caller holds the conversation's lock. Given a `reply`, the turn closes with it."""
        turn = StoredTurn(
            id=id or uuid4(),
            conversation_id=conversation.id,
            customer_email=customer.email,
            vip=customer.vip,
            idempotency_key=key,
            text=masked.text,
            masked=masked.kinds,
            submission=submission,
            proven=proven,
            network=network,
            trace=current_context(),
            created_at=now(),
        )
        history = await history_of(work.db, conversation, customer.email)
        if not (reply or history.has_unfinished_turn or (reply := _own_reply(conversation, turn))):
            turn = await self._dispatch(work, conversation, turn, history)
        await turn_store.add(work.db, turn)
        message = Message(
            id=turn.id, turn_id=turn.id, role=Speaker.CUSTOMER, text=shown_as or turn.text
        )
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
                if event.language in LANGUAGES:
                    await transcript.go_on_in(work.db, conversation, event.language)
                await self._move_on(work, conversation, unfinished, event.reply, event.steps)
            elif _is_news(event.reply):
                await self._add_late_news(work, conversation, event)

    async def leave_to_a_person(self, work: UnitOfWork, conversation_id: UUID) -> None:
        """Closes what is unfinished in a held conversation, so that no late reply is sent."""
        if conversation := await transcript.find(work.db, conversation_id, lock=True):
            with speaking(conversation.language):
                reply = own_replies.with_a_person()
            for turn in await turn_store.unfinished(work.db, conversation_id):
                await self._close(work, conversation, turn, reply, steps=None)

    async def hand_off_expired(self) -> None:
        async with self._database.reading() as db:
            expired = await turn_store.expired(db)
        for turn in expired:
            with continued(turn.trace, "watchdog"):
                await self._time_out(turn)

    async def _time_out(self, turn: StoredTurn) -> None:
        async with self._database.transaction() as work:
            conversation = await transcript.find(work.db, turn.conversation_id, lock=True)
            unfinished = await turn_store.unfinished(work.db, turn.conversation_id)
            if conversation and unfinished and unfinished[0].id == turn.id:
                with speaking(conversation.language):
                    reply = own_replies.timed_out()
                await self._move_on(work, conversation, unfinished, reply, steps=None)

    async def _move_on(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        unfinished: Sequence[StoredTurn],
        reply: Reply,
        steps: Sequence[Step] | None,
    ) -> None:
        """Closes the running turn, and starts the next."""
        running, *queued = unfinished
        if _is_silenced(conversation, running) and not _is_news(reply):
            with speaking(conversation.language):
                reply = own_replies.with_a_person()
        await self._close(work, conversation, running, reply, steps)
        await self._start_next(work, conversation, queued)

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
                running = await self._dispatch(work, conversation, turn, history)
                await turn_store.mark_running(work.db, running)
                return

    async def _dispatch(
        self, work: UnitOfWork, conversation: Conversation, stored: StoredTurn, history: History
    ) -> StoredTurn:
        """Sends the turn on its way, and returns it as the caller must store it."""
        turn = Turn(
            id=stored.id,
            conversation_id=stored.conversation_id,
            customer=stored.customer,
            text=stored.text,
            asked_at=stored.created_at,
            expires_at=now() + self._timeout,
            language=conversation.language,
            history=history.messages,
            photos=history.photos,
            proven=stored.proven,
            offers_code=self._mails_codes and stored.network is not None,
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
                handoff=reply.handoff if turn.proven else _with_a_warning(reply.handoff),
                follow_up=conversation.held,
            )
            await self._messenger.hand_off(work, conversation, handoff)

    async def _add_late_news(
        self, work: UnitOfWork, conversation: Conversation, event: ReplyReady
    ) -> None:
        closing = await transcript.message(work.db, turn_store.reply_id(event.turn_id))
        message = Message.from_agent(event.id, event.reply, event.turn_id)
        if closing and (closing.outcome, closing.requests) != (message.outcome, message.requests):
            await self._messenger.deliver_once(work, conversation, message, event.reply.focus)
