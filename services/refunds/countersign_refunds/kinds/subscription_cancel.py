"""A subscription ended at its next renewal. Nothing that was paid goes back."""

from countersign_contracts.language import _
from countersign_contracts.requests import Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Entitlement, Kind, Offer
from countersign_refunds.kinds.order_changes import another_is_open, permitted
from countersign_refunds.orders.order import Status
from countersign_refunds.orders.phrases import day, items


def _assess(case: Case) -> Assessment:
    order, section = case.order, case.policy.subscriptions
    if case.purchase.status is not Status.ACTIVE:
        text = _("{order} is not an active subscription.")
        return Declined("not_a_subscription", text.format(order=order.id))
    if order.ends_at or any(r.kind == NAME and r.is_done for r in case.purchase.requests):
        return Declined(
            "already_ending", _("{order} is already set to end.").format(order=order.id)
        )
    refusal = _("Sorry, {order} can't be ended here.").format(order=order.id)
    if refused := permitted(case, section.cancel if section else None, refusal) or another_is_open(
        case
    ):
        return refused
    renewal = order.renews_at if order.renews_at and order.renews_at > case.at else None
    summary = _("end {items} on {date}") if renewal else _("end {items} at its next renewal")
    last_day = renewal and day(renewal.astimezone(case.policy.zone))
    return Entitlement(
        rule="Ended at the next renewal",
        summary=summary.format(items=f"{items(order.listing())} ({order.id})", date=last_day),
        terms=Terms(),
        grant=Grant.changing(order, ends_at=renewal),
    )


NAME = "subscription_cancel"
KIND = Kind(
    NAME,
    _assess,
    lambda _order: [Offer(_("End the subscription"))],
    lambda case: _("end {order}").format(order=case.order.id),
    takes_claims=False,
)
