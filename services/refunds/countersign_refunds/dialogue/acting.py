"""Does what a turn has asked for, whether in words or through a form."""

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Reply, Turn
from countersign_contracts.refunds import WithdrawalRequested
from countersign_contracts.requests import Request
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest, RequestState
from countersign_refunds.dialogue import replies
from countersign_refunds.kinds.kind import Entitlement
from countersign_refunds.policy.policy import Policy
from countersign_refunds.requests.opening import Origin, open_request
from countersign_refunds.store import purchases, requests
from countersign_runtime.failures import NotYet
from countersign_runtime.store.database import UnitOfWork


async def lock_own(work: UnitOfWork, turn: Turn, order_id: str) -> Purchase | None:
    purchase = await purchases.lock(work.db, order_id)
    if purchase is None or purchase.order.customer_email != turn.customer.email:
        return None
    if any(each.state is RequestState.WITHDRAWING for each in purchase.requests):
        raise NotYet("a withdrawal on this order is being settled")
    return purchase


async def request(
    work: UnitOfWork, turn: Turn, policy: Policy, purchase: Purchase, asked: Request
) -> Reply:
    origin = Origin(derived_id(turn.id, "approval"), turn.asked_at, turn.conversation_id, turn.id)
    verdict, _ = await open_request(work, policy, purchase, asked, origin)
    if isinstance(verdict, Entitlement):
        return replies.opened(verdict, asked, purchase, origin.approval_id)
    return replies.refusal(verdict, asked, purchase, policy)


async def withdraw(work: UnitOfWork, turn: Turn, waiting: OpenedRequest) -> None:
    """Approvals replies, since only it knows whether a person has decided first."""
    id = waiting.approval_id
    if (await purchases.lock_existing(work.db, waiting.order_id)).request(id) != waiting:
        raise NotYet("the request changed while it was being read")
    await requests.move(work.db, id, RequestState.WITHDRAWING)
    work.emit(WithdrawalRequested(id=derived_id(turn.id, "withdrawal"), approval_id=id, turn=turn))
