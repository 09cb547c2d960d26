"""The checks that changes to an order as a whole share."""

from countersign_contracts.language import _
from countersign_contracts.requests import Reason
from countersign_refunds.books.request import RequestState
from countersign_refunds.kinds.kind import Case, Declined, NeedsPerson, Refusal
from countersign_refunds.orders.order import Status


def permitted(case: Case, allowed: bool | None, refusal: str) -> Refusal | None:
    """`allowed` is None where the policy does not say."""
    if allowed or case.request.reason is Reason.EXCEPTION:
        return None
    return NeedsPerson.NO_POLICY if allowed is None else Declined("not_allowed", refusal)


def unshipped(
    case: Case, allowed: bool | None, *, if_shipped: str, if_not_allowed: str
) -> Refusal | None:
    id, status = case.order.id, case.purchase.status
    if status in (Status.SHIPPED, Status.DELIVERED):
        return Declined("already_shipped", if_shipped.format(order=id))
    if status is not Status.PENDING:
        text = _("{order} has nothing that is waiting to ship.")
        return Declined("nothing_to_ship", text.format(order=id))
    # Its status may be no more than a guess.
    if case.order.discrepancy and not case.request.reason.is_staff_only:
        return NeedsPerson.DOES_NOT_ADD_UP
    return permitted(case, allowed, if_not_allowed)


def another_is_open(case: Case) -> Declined | None:
    """Two at once could be carried out in either order."""
    for other in case.purchase.standing:
        if other.kind == case.request.kind and other.state is not RequestState.PAID:
            text = _("There is already a {request}. It must be finished or withdrawn first.")
            return Declined("another_is_open", text.format(request=other.described))
    return None
