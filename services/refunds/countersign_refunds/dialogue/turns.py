"""Handles a message about orders: reads the account, lets the dialogue decide, and acts."""

from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    ConversationsErased,
    OrderIntentClassified,
    Reply,
    ReplyReady,
    Route,
    Turn,
)
from countersign_contracts.topology import REFUNDS
from countersign_refunds.dialogue import acting, replies
from countersign_refunds.dialogue.dialogue import AskForRefund, Dialogue, Withdraw, refund_request
from countersign_refunds.orders.references import lookup_key, possible_keys
from countersign_refunds.policy.policy import Policy
from countersign_refunds.store import policies, purchases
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
            return await acting.withdraw(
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
    if event.intent.route is Route.REFUND_REQUEST:
        account = await purchases.with_catalog(db, account)
    return Dialogue(turn, event.intent, account, policy)


async def _request(work: UnitOfWork, turn: Turn, policy: Policy, ask: AskForRefund) -> Reply:
    if (purchase := await acting.lock_own(work, turn, ask.order_id)) is None:
        raise NotYet("the order changed while it was being read")
    if repeat := replies.already_asked(purchase, ask.units, additional=ask.additional):
        return repeat
    asked = refund_request(purchase, ask.units)
    return await acting.request(work, turn, policy, purchase, asked)
