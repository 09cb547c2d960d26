"""Handles the turns that come from a form or a button, which need no interpreting."""

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    Outcome,
    Reply,
    RequestSubmitted,
    Turn,
    WithdrawalSubmitted,
)
from countersign_contracts.requests import Request
from countersign_contracts.topology import REFUNDS
from countersign_refunds.books.request import UNDECIDED
from countersign_refunds.dialogue import acting, replies, wording
from countersign_refunds.kinds import forms
from countersign_refunds.kinds.kind import Declined, Entitlement
from countersign_refunds.kinds.registry import assess
from countersign_refunds.store import policies, purchases, requests
from countersign_runtime.store.database import UnitOfWork
from countersign_runtime.telemetry.tracing import Stopwatch


async def take_request(event: RequestSubmitted, work: UnitOfWork) -> None:
    if event.turn.expires_at < now():
        return  # a person has it by now
    watch = Stopwatch(REFUNDS, "apply_policy")
    reply = await _reply_to(work, event.turn, event.request)
    work.emit(event.turn.answered(reply, watch.step(outcome=reply.outcome)))


async def take_withdrawal(event: WithdrawalSubmitted, work: UnitOfWork) -> None:
    turn = event.turn
    if turn.expires_at < now():
        return
    order_id = await requests.order_of(work.db, event.approval_id)
    purchase = await purchases.lock(work.db, order_id) if order_id else None
    if purchase is None or purchase.order.customer_email != turn.customer.email:
        text = "I can't find that request on your account."
        work.emit(turn.answered(Reply(outcome=Outcome.ORDER_NOT_FOUND, text=text)))
    elif (request := purchase.request(event.approval_id)).state in UNDECIDED:
        await acting.withdraw(work, turn, request)
    else:
        work.emit(turn.answered(replies.status_of(request, purchase)))


async def _reply_to(work: UnitOfWork, turn: Turn, asked: Request) -> Reply:
    purchase = await acting.lock_own(work, turn, asked.order_id)
    if purchase is None:
        return Reply(outcome=Outcome.ORDER_NOT_FOUND, text=wording.not_found(asked.order_id))
    policy = await policies.current(work.db)
    if mistake := forms.mistake_in(asked, purchase.order, by_staff=False):
        return replies.refusal(Declined("mistake", mistake), asked, purchase, policy)
    if repeat := replies.already_submitted(purchase, asked):
        return repeat
    lacks_photo = forms.photo_for(policy, asked.reason) == "required" and not turn.photos
    if lacks_photo and isinstance(assess(policy, purchase, asked, turn.asked_at), Entitlement):
        text = "Please attach a photo that shows the problem, and send the request again."
        return replies.about(purchase, Outcome.NEEDS_DETAILS, text)
    return await acting.request(work, turn, policy, purchase, asked)
