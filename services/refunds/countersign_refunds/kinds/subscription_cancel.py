"""A subscription ended at its next renewal. Nothing that was paid goes back."""

from countersign_contracts.requests import Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Entitlement, Kind, Offer
from countersign_refunds.kinds.order_changes import another_is_open, permitted
from countersign_refunds.orders.order import Status
from countersign_refunds.orders.phrases import day, items


def _assess(case: Case) -> Assessment:
    order, section = case.order, case.policy.subscriptions
    if case.purchase.status is not Status.ACTIVE:
        return Declined("not_a_subscription", f"{order.id} is not an active subscription.")
    if order.ends_at or any(r.kind == NAME and r.is_done for r in case.purchase.requests):
        return Declined("already_ending", f"{order.id} is already set to end.")
    refusal = f"Sorry, {order.id} can't be ended here."
    if refused := permitted(case, section.cancel if section else None, refusal) or another_is_open(
        case
    ):
        return refused
    renewal = order.renews_at if order.renews_at and order.renews_at > case.at else None
    when = f"on {day(renewal.astimezone(case.policy.zone))}" if renewal else "at its next renewal"
    return Entitlement(
        rule="Ended at the next renewal",
        summary=f"end {items(order.listing())} ({order.id}) {when}",
        terms=Terms(),
        grant=Grant.changing(order, ends_at=renewal),
    )


NAME = "subscription_cancel"
KIND = Kind(
    NAME,
    _assess,
    lambda _order: [Offer("End the subscription")],
    lambda case: f"end {case.order.id}",
    takes_claims=False,
)
