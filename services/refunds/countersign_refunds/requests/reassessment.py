"""Whether what a reviewer is shown, or has approved, is still the policy's answer."""

from dataclasses import dataclass

from countersign_contracts.language import ENGLISH, speaking
from countersign_contracts.money import format_money
from countersign_contracts.requests import Reason
from countersign_refunds.books.changes import changes_between
from countersign_refunds.books.purchase import Purchase, units_in
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.kinds.kind import Assessment, Entitlement, verdict_of
from countersign_refunds.kinds.registry import assess
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.policy.policy import Policy


@dataclass(frozen=True)
class Outdated:
    what_changed: str
    """For staff."""
    purchase: Purchase
    """As it stands without the request."""
    fresh: Entitlement | None
    """What the policy gives now, if that is still what was asked for."""


@speaking(ENGLISH)
def reassess(
    policy: Policy, then: Purchase, now: Purchase, request: OpenedRequest
) -> Outdated | None:
    """Under the policy and at the moment of asking, so that waiting costs the customer nothing."""
    present = _before_cancelling(then, now, request).without(request)
    changes = changes_between(then, now, request, policy.zone)
    if {r.approval_id for r in then.granted} != {r.approval_id for r in present.granted}:
        changes.append("Another request on this order has been settled")

    if request.grant.cancels and now.payout(request.approval_id):
        changes.append("The cancellation had been approved, so check whether the goods were sent")

    def outdated(result: str, fresh: Entitlement | None = None) -> Outdated:
        return Outdated(" ".join([*(f"{change}." for change in changes), result]), present, fresh)

    if now.order.customer_email != then.order.customer_email:
        return outdated("The order is no longer that of the customer who asked.")
    if str(request.approval_id) in present.elsewhere.ids:
        return outdated("It has been paid already: a refund on record carries its id.")
    fresh = assess(policy, present, request, request.asked_at)
    if not isinstance(fresh, Entitlement):
        return outdated(f"{verdict_of(fresh)}.")
    if (fresh.grant.units, fresh.grant.cancels, now.order.currency) != (
        (request.grant.units, request.grant.cancels, request.currency)
    ):
        return outdated("It can no longer be done as it was asked.")
    if fresh.grant.after != request.grant.after:
        return outdated(f"It would now {fresh.summary}.", fresh)
    if request.reason is Reason.NOT_RECEIVED and now.order.status is not then.order.status:
        return outdated("The parcel may have come after all.", fresh)
    since = units_in(present.elsewhere.grants) - units_in(then.elsewhere.grants)
    if since.keys() & request.grant.units.keys():
        return outdated(
            "The shop has since refunded such an item: check that it is another.", fresh
        )
    # Siblings that have come or gone since can move a cent of rounding, which is no change.
    as_rounded = assess(policy, present, request, request.asked_at, rounded_after=then.standing)
    if (request.policy_minor, request.due_minor) in map(_money, (fresh, as_rounded)):
        role = request.required_role or policy.required_role(
            Purchase(order=then.order), request.amount_minor
        )
        if role.covers(policy.required_role(present, request.policy_minor, beside=then.standing)):
            return None
        return outdated("With the order's other refunds, it now needs a lead.", fresh)
    nets = request.policy_minor - request.due_minor, fresh.amount_minor - fresh.due_minor
    was, gives = (format_money(net, request.currency) for net in nets)
    return outdated(f"The policy now gives {gives}, not {was}.", fresh)


def _money(verdict: Assessment) -> tuple[int, int] | None:
    return (verdict.amount_minor, verdict.due_minor) if isinstance(verdict, Entitlement) else None


def _before_cancelling(then: Purchase, now: Purchase, request: OpenedRequest) -> Purchase:
    """A shop that cancels the order because we told it to still owes the refund."""
    was_told = request.grant.cancels and now.payout(request.approval_id)
    if was_told and now.order.status is Status.CANCELLED:
        return now.changed(order=Order(**dict(now.order) | {"status": then.order.status}))
    return now
