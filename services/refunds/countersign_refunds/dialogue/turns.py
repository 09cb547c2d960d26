"""Handles a turn about orders: reads the account, lets the dialogue decide, and carries it out."""

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import derived_id, now
from countersign_contracts.conversation import (
    ConversationsErased,
    OrderIntentClassified,
    Reply,
    ReplyReady,
    Route,
    Turn,
)
from countersign_contracts.refunds import WithdrawalRequested
from countersign_contracts.topology import REFUNDS
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.dialogue import replies
from countersign_refunds.dialogue.dialogue import AskForRefund, Dialogue, Withdraw
from countersign_refunds.orders.references import lookup_key, possible_keys
from countersign_refunds.policy.policy import Policy
from countersign_refunds.requests.opening import Origin, open_request
from countersign_refunds.store import policies, purchases, requests
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.forgetting import forget_sent
from countersign_runtime.telemetry.tracing import Stopwatch


class OrderTurns:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._recent_policy = policies.RecentPolicy(database)
        self._act_once = database.once(self._act)

    async def handle(self, event: OrderIntentClassified) -> ReplyReady | None:
        if event.turn.expires_at < now():
            # A person has it by now, and acting late could overtake the conversation's next turn.
            return None
        if event.intent.route is Route.REFUND_REQUEST:
            # Through the inbox even if it opens nothing: replayed later, it might.
            await self._act_once(event)
            return None
        watch = Stopwatch(REFUNDS, "look_up")
        policy = await self._recent_policy.get()
        async with self._database.reading() as db:
            reply = (await _dialogue(db, event, policy)).report()
        return event.turn.answered(reply, watch.step(outcome=reply.outcome))

    async def _act(self, event: OrderIntentClassified, work: UnitOfWork) -> None:
        watch, turn = Stopwatch(REFUNDS, "apply_policy"), event.turn
        policy = await policies.current(work.db)
        move = (await _dialogue(work.db, event, policy)).next_move()
        if isinstance(move, Withdraw):
            return await _withdraw(
                work, turn.after(watch.step(outcome="withdrawing")), move.request
            )
        reply = await _request(work, turn, policy, move) if isinstance(move, AskForRefund) else move
        step = watch.step(outcome=reply.outcome, policy_version=policy.version)
        return work.emit(turn.answered(reply, step))


async def forget_turns(event: ConversationsErased, work: UnitOfWork) -> None:
    await forget_sent(work.db, event.conversation_ids)


async def _dialogue(db: AsyncConnection, event: OrderIntentClassified, policy: Policy) -> Dialogue:
    turn = event.turn
    keys = possible_keys(turn.text) | set(map(lookup_key, turn.focus.order_ids))
    account = await purchases.of_customer(db, turn.customer.email, keys)
    return Dialogue(turn, event.intent, account, policy)


async def _request(work: UnitOfWork, turn: Turn, policy: Policy, ask: AskForRefund) -> Reply:
    purchase = await purchases.lock(work.db, ask.order_id)
    if purchase is None or purchase.order.customer_email != turn.customer.email:
        raise NotYet("the order changed while it was being read")
    if any(request.state is RequestState.WITHDRAWING for request in purchase.requests):
        raise NotYet("a withdrawal on this order is being settled")
    if repeat := replies.already_asked(purchase, ask.units, additional=ask.additional):
        return repeat
    asked = replies.refund_of(purchase, ask.units)
    origin = Origin(derived_id(turn.id, "approval"), turn.asked_at, turn.conversation_id, turn.id)
    verdict = await open_request(work, policy, purchase, asked, origin)
    return replies.to_assessment(verdict, asked, purchase, policy, origin.approval_id)


async def _withdraw(work: UnitOfWork, turn: Turn, request: OpenedRequest) -> None:
    purchase = await purchases.lock_existing(work.db, request.order_id)
    if purchase.request(request.approval_id) != request:
        raise NotYet("the request changed while it was being read")
    await requests.move(work.db, request.approval_id, RequestState.WITHDRAWING)
    work.emit(
        WithdrawalRequested(
            id=derived_id(turn.id, "withdrawal"), approval_id=request.approval_id, turn=turn
        )
    )
