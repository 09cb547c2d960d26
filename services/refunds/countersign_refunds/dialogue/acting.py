"""Carries a plan out, whether it came from words, a form or a button."""

from collections.abc import Sequence

from countersign_contracts.base import derived_id, now
from countersign_contracts.conversation import Intent, Outcome, Reply, ReplyReady, Route, Turn
from countersign_contracts.dispatch import QuestionClassified
from countersign_contracts.language import speaking
from countersign_contracts.refunds import (
    ApprovalStatus,
    WithdrawalAnswered,
    WithdrawalRequested,
)
from countersign_contracts.requests import Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import RequestState
from countersign_refunds.dialogue import replies
from countersign_refunds.dialogue.plan import Plan
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.policy.policy import Policy
from countersign_refunds.requests.closing import close
from countersign_refunds.requests.opening import Origin, open_request
from countersign_refunds.store import policies, purchases, requests
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.store.database import UnitOfWork

_A_QUESTION = Intent(route=Route.QUESTION, confidence=1)


async def carry_out(work: UnitOfWork, turn: Turn, policy: Policy, plan: Plan) -> None:
    if plan.order_ids and not turn.proven:
        raise Unacceptable("a turn that anyone could have sent may change nothing")
    if plan.withdraw:
        return await _ask_approvals(work, turn, plan)
    await _lock_together(work, plan.order_ids)
    opened = [await _open(work, turn, policy, n, asked) for n, asked in enumerate(plan.open)]
    done = (*plan.done, *replies.together(opened))
    return work.emit(answer(turn, plan.model_copy(update={"done": done})))


def answer(turn: Turn, plan: Plan, intent: Intent = _A_QUESTION) -> ReplyReady | QuestionClassified:
    if turn.offers_code and any(part.outcome is Outcome.ORDER_NOT_FOUND for part in plan.say):
        plan = Plan(say=(replies.offer_of_a_code(),), question=plan.question)
    reply = plan.reply
    if reply and not plan.question:
        return turn.answered(reply)
    intent = intent.model_copy(update={"route": Route.QUESTION})
    return QuestionClassified.of(turn, intent, question=plan.question, reply_so_far=reply)


async def resume(event: WithdrawalAnswered, work: UnitOfWork) -> None:
    """Goes on with the plan that was waiting for approvals."""
    turn, plan = event.turn, Plan.model_validate(event.sequel)
    await _lock_together(work, {event.order_id, *plan.order_ids})
    purchase = await purchases.lock_existing(work.db, event.order_id)
    await close(work, purchase, event.approval_id, event.status)
    request = purchase.request(event.approval_id)
    with speaking(turn.language):
        done = (*plan.done, replies.withdrawal(request, event.status, event.approved_minor))
        plan = plan.model_copy(update={"done": done})
        if plan.open and (event.status is not ApprovalStatus.WITHDRAWN or turn.expires_at < now()):
            # What was to take its place could now come on top of it, or behind a person's back.
            plan = plan.model_copy(
                update={"open": (), "done": (*done, replies.nothing_in_its_place())}
            )
        await carry_out(work, turn, await policies.current(work.db), plan)


async def lock_own(work: UnitOfWork, turn: Turn, order_id: str) -> Purchase | None:
    purchase = await purchases.lock(work.db, order_id)
    if purchase is None or purchase.order.customer_email != turn.customer.email:
        return None
    wait_for_withdrawals([purchase])
    return purchase


def wait_for_withdrawals(account: Sequence[Purchase]) -> None:
    if any(r.state is RequestState.WITHDRAWING for each in account for r in each.requests):
        raise NotYet("a withdrawal on this order is being settled")


async def _lock_together(work: UnitOfWork, order_ids: set[str]) -> None:
    """Always in the same order, so that two turns cannot each hold a lock that the other needs."""
    for order_id in sorted(order_ids) if len(order_ids) > 1 else ():
        await purchases.lock(work.db, order_id)


async def _open(work: UnitOfWork, turn: Turn, policy: Policy, place: int, asked: Request) -> Reply:
    if (purchase := await lock_own(work, turn, asked.order_id)) is None:
        return replies.not_found(asked.order_id)
    if repeat := replies.already_asked(purchase, asked, additional=True):
        return repeat
    id = derived_id(turn.id, f"approval {place}" if place else "approval")
    origin = Origin(id, turn.asked_at, turn.conversation_id, turn.id)
    verdict, _ = await open_request(work, policy, purchase, asked, origin)
    if isinstance(verdict, Entitlement):
        return replies.opened(verdict, asked, purchase, id)
    return replies.refusal(verdict, asked, purchase, policy)


async def _ask_approvals(work: UnitOfWork, turn: Turn, plan: Plan) -> None:
    """Only it knows whether a person has decided first."""
    first, *others = plan.withdraw
    id = first.approval_id
    purchase = await purchases.lock_existing(work.db, first.order_id)
    if purchase.request(id).state is RequestState.PENDING:
        await requests.move(work.db, id, RequestState.WITHDRAWING)
    sequel = plan.model_copy(update={"withdraw": tuple(others)}).model_dump(mode="json")
    event_id = derived_id(turn.id, f"withdrawal of {id}")
    work.emit(WithdrawalRequested(id=event_id, approval_id=id, turn=turn, sequel=sequel))
