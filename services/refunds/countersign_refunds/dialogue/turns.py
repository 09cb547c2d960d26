"""Handles a message about orders: reads the account, interprets, plans, and acts."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import structlog

from countersign_contracts.base import Event, now
from countersign_contracts.conversation import ConversationsErased, Route, Turn
from countersign_contracts.dispatch import OrderIntentClassified, ProposalConfirmed
from countersign_contracts.language import speaking
from countersign_contracts.topology import REFUNDS
from countersign_refunds.dialogue import acting, replies, stock
from countersign_refunds.dialogue.dialogue import plan_for, plan_for_confirmed, wishes_after
from countersign_refunds.dialogue.plan import Plan
from countersign_refunds.orders.references import lookup_key, possible_keys
from countersign_refunds.requests.freshness import READ_SECONDS, Refresh, ShopIsDown
from countersign_refunds.store import policies, products, purchases
from countersign_refunds.understanding import asking_claude, local, products_named
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.agenda import Agenda
from countersign_refunds.understanding.commands import (
    Ask,
    AskForPerson,
    Command,
    Want,
    Wish,
    wishes_in,
)
from countersign_refunds.understanding.lexicon import lexicon_of
from countersign_runtime.models.claude.connection import claude_if_keyed
from countersign_runtime.models.claude.settings import ClaudeSettings
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.forgetting import forget_sent
from countersign_runtime.telemetry.tracing import Stopwatch

log = structlog.get_logger(__name__)

T = TypeVar("T")

MOST_READ_AFRESH = 5
READ_IN_PLACE = 2000
"""Characters times lines that take less time to read than to hand to a thread."""


class OrderTurns:
    def __init__(self, database: Database, settings: ClaudeSettings, refresh: Refresh) -> None:
        self._refresh = refresh
        self._database, self._model = database, settings.classifier_model
        self._recent_policy = policies.RecentPolicy(database)
        self._claude = claude_if_keyed(settings)

    async def handle(self, event: OrderIntentClassified) -> Event | None:
        if event.turn.expires_at < now():
            # A person has it by now, and acting late could overtake the conversation's next turn.
            return None
        with speaking(event.turn.language):
            agenda = Agenda.of(event.turn)
            only_reads = event.intent.route is not Route.REFUND_REQUEST and not agenda.gap
            if only_reads and (reply := await self._look_up(event, agenda)):
                return reply
            await self._act(event, agenda)
            return None

    async def take_confirmation(self, event: ProposalConfirmed) -> None:
        watch, turn = Stopwatch(REFUNDS, "apply_policy"), event.turn
        if turn.expires_at < now():
            return
        with speaking(turn.language):
            account, agenda = await self._account(turn, to_assess=True), Agenda.of(turn)

            async def confirmed(account: Account) -> Plan:
                return plan_for_confirmed(turn.focus.proposal, agenda, account, turn.photos)

            plan = await self._afresh(turn, agenda.wishes, account, confirmed)
            turn = turn.after(watch.step(policy_version=account.policy.version))
            await self._carry_out(event, turn, account, plan)

    async def close(self) -> None:
        if self._claude:
            await self._claude.close()

    async def _look_up(self, event: OrderIntentClassified, agenda: Agenda) -> Event | None:
        """The commonest turn needs no catalog and no transaction. None if it is not that."""
        watch, turn = Stopwatch(REFUNDS, "look_up"), event.turn
        account = await self._account(turn, to_assess=False)
        commands = await _interpreted(event, agenda, account)
        if not all(wish.want.only_reads for wish in wishes_in(commands)):
            return None
        plan = await self._plan(turn, commands, agenda, account)
        step = watch.step(outcome=plan.outcome)
        return acting.answer(turn.after(step), plan, event.intent)

    async def _act(self, event: OrderIntentClassified, agenda: Agenda) -> None:
        watch, turn = Stopwatch(REFUNDS, "apply_policy"), event.turn
        account = await self._account(turn, to_assess=True)
        commands = await _interpreted(event, agenda, account)
        meant = {t.order_id for w in (*agenda.wishes, *wishes_in(commands)) for t in w.targets}
        acting.wait_for_withdrawals([each for id, each in account.purchases.items() if id in meant])
        if self._claude and asking_claude.is_worth_asking(commands):
            call = asking_claude.call_for(turn, agenda, account, self._model)
            result = await self._claude.ask(call, turn)
            turn = turn.after(*result.steps)
            commands = asking_claude.commands_in(result.value, turn, agenda, account) or commands
        wishes = [] if AskForPerson() in commands else wishes_after(commands, agenda)
        planner = partial(self._plan, turn, commands, agenda)
        plan = await self._afresh(turn, wishes, account, planner)
        step = watch.step(
            commands=[type(command).__name__ for command in commands],
            wants=[wish.want for wish in wishes_in(commands)],
            policy_version=account.policy.version,
        )
        await self._carry_out(event, turn.after(step), account, plan)

    async def _carry_out(self, event: Event, turn: Turn, account: Account, plan: Plan) -> None:
        async def carry_out(_event: Event, work: UnitOfWork) -> None:
            await acting.carry_out(work, turn, account.policy, plan)

        # Through the inbox even if it opens nothing: replayed later, it might.
        await self._database.once(carry_out)(event)

    async def _account(self, turn: Turn, *, to_assess: bool) -> Account:
        keys = possible_keys(turn.text) | set(map(lookup_key, turn.focus.order_ids))
        policy = None if to_assess else await self._recent_policy.get()
        async with self._database.reading() as db:
            found = await purchases.of_customer(db, turn.customer.email, keys)
            if to_assess:
                found = await purchases.with_catalog(db, found)
            policy = policy or await policies.current(db)
        return Account({each.order.id: each for each in found}, policy, turn.asked_at)

    async def _afresh(
        self,
        turn: Turn,
        wishes: Sequence[Wish],
        account: Account,
        planner: Callable[[Account], Awaitable[Plan]],
    ) -> Plan:
        """Plans from the orders as a connected shop has them now."""
        wishes = [w for w in wishes if not w.want.only_reads and w.want is not Want.WITHDRAWAL]
        named = {target.order_id for wish in wishes for target in wish.targets}
        likeliest = [id for id in account.purchases if id in named][:MOST_READ_AFRESH]
        refresh = partial(
            self._refresh,
            owner=turn.customer.email,
            stock=any(wish.want in (Want.SWAP, Want.REMEDY) for wish in wishes),
            seconds=READ_SECONDS,
        )
        try:
            if await refresh(likeliest):
                account = await self._account(turn, to_assess=True)
            plan = await planner(account)
            # Opening a request assesses it again.
            await refresh({request.order_id for request in plan.open}.difference(likeliest))
        except ShopIsDown:
            return Plan(say=(replies.shop_is_down(),))
        return plan

    async def _plan(
        self, turn: Turn, commands: Sequence[Command], agenda: Agenda, account: Account
    ) -> Plan:
        plan = await _run(
            partial(plan_for, commands, agenda, account, turn.photos, turn.proven), turn, account
        )
        if not plan.question or Ask(plan.question, of_catalog=True) not in commands:
            return plan
        lexicon = lexicon_of(turn.language)
        async with self._database.reading() as db:
            sold = await products.named_with(
                db, products_named.search_terms(plan.question, lexicon), agenda.product_ids
            )
        if found := products_named.asked_about(plan.question, sold, agenda, account, lexicon):
            return plan.model_copy(update={"done": (stock.of(found),), "question": None})
        return plan


async def forget_turns(event: ConversationsErased, work: UnitOfWork) -> None:
    await forget_sent(work.db, event.conversation_ids)


async def _interpreted(
    event: OrderIntentClassified, agenda: Agenda, account: Account
) -> list[Command]:
    try:
        return await _run(partial(local.interpret, event, agenda, account), event.turn, account)
    except Exception:
        # The same words would fail again, while the customer waited for the watchdog.
        log.exception("the interpreter failed", turn_id=str(event.turn.id))
        return [AskForPerson()]


async def _run(thinking: Callable[[], T], turn: Turn, account: Account) -> T:
    is_quick = len(turn.text) * len(account.lines) <= READ_IN_PLACE
    return thinking() if is_quick else await asyncio.to_thread(thinking)
