"""Handles the turns that come from a form or a button, which need no interpreting."""

from countersign_contracts.base import now
from countersign_contracts.conversation import Outcome, Reply, Turn
from countersign_contracts.dispatch import RequestSubmitted, WithdrawalSubmitted
from countersign_contracts.language import _, speaking
from countersign_contracts.requests import Request
from countersign_contracts.topology import REFUNDS
from countersign_refunds.books.request import UNDECIDED
from countersign_refunds.dialogue import acting, replies
from countersign_refunds.dialogue.plan import Plan, Withdrawal
from countersign_refunds.kinds import forms
from countersign_refunds.kinds.kind import Declined, Entitlement
from countersign_refunds.kinds.registry import assess
from countersign_refunds.policy.policy import Policy
from countersign_refunds.requests.freshness import Refresh, ShopIsDown, before_assessing
from countersign_refunds.store import policies, purchases, requests
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.telemetry.tracing import Stopwatch


async def take_request(database: Database, refresh: Refresh, event: RequestSubmitted) -> None:
    turn = event.turn
    if turn.expires_at < now():
        return  # a person has it by now
    try:
        await before_assessing(refresh, event.request, turn.customer.email)
    except ShopIsDown:
        await database.once(_apologise)(event)
    else:
        await database.once(_assess)(event)


async def _apologise(event: RequestSubmitted, work: UnitOfWork) -> None:
    with speaking(event.turn.language):
        work.emit(event.turn.answered(replies.shop_is_down()))


async def _assess(event: RequestSubmitted, work: UnitOfWork) -> None:
    turn = event.turn
    watch, policy = Stopwatch(REFUNDS, "apply_policy"), await policies.current(work.db)
    with speaking(turn.language):
        objection = await _objection(work, turn, policy, event.request)
        plan = Plan(say=(objection,)) if objection else Plan(open=(event.request,))
        await acting.carry_out(
            work, turn.after(watch.step(policy_version=policy.version)), policy, plan
        )


async def take_withdrawal(event: WithdrawalSubmitted, work: UnitOfWork) -> None:
    turn, id = event.turn, event.approval_id
    if turn.expires_at < now():
        return
    order_id = await requests.order_of(work.db, id)
    purchase = await purchases.lock(work.db, order_id) if order_id else None
    with speaking(turn.language):
        if purchase is None or purchase.order.customer_email != turn.customer.email:
            text = _("I can't find that request on your account.")
            plan = Plan(say=(Reply(outcome=Outcome.ORDER_NOT_FOUND, text=text),))
        elif (request := purchase.request(id)).state in UNDECIDED:
            plan = Plan(withdraw=(Withdrawal(order_id=request.order_id, approval_id=id),))
        else:
            plan = Plan(say=(replies.status_of(request, purchase),))
        await acting.carry_out(work, turn, await policies.current(work.db), plan)


async def _objection(work: UnitOfWork, turn: Turn, policy: Policy, asked: Request) -> Reply | None:
    purchase = await acting.lock_own(work, turn, asked.order_id)
    if purchase is None:
        return replies.not_found(asked.order_id)
    if mistake := forms.mistake_in(asked, purchase.order, by_staff=False):
        return replies.refusal(Declined("mistake", mistake), asked, purchase, policy)
    lacks_photo = forms.photo_for(policy, asked.reason) == "required" and not turn.photos
    if lacks_photo and isinstance(assess(policy, purchase, asked, turn.asked_at), Entitlement):
        text = _("Please attach a photo that shows the problem, and send the request again.")
        return replies.about(purchase, Outcome.NEEDS_DETAILS, text)
    return None
