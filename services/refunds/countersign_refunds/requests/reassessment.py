"""Whether what a reviewer is shown, or has approved, is still the policy's answer."""

from dataclasses import dataclass

from countersign_contracts.money import format_money
from countersign_refunds.books.changes import changes_between
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import Request
from countersign_refunds.kinds.refund.rule import Entitlement, assess, verdict_of
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.policy.policy import Policy


@dataclass(frozen=True)
class Outdated:
    what_changed: str
    """For staff."""
    fresh: Entitlement | None
    """What the policy gives now, if that is still what the customer asked for."""


def reassess(policy: Policy, then: Purchase, now: Purchase, request: Request) -> Outdated | None:
    """Under the policy and at the moment of asking, so that waiting costs the customer nothing."""
    changes, units = changes_between(then, now), request.grant.units
    if {r.approval_id for r in then.granted} != {
        r.approval_id for r in now.without(request).granted
    }:
        changes.append("Another request on this order has been settled")

    def outdated(result: str, fresh: Entitlement | None = None) -> Outdated:
        return Outdated(" ".join([*(f"{change}." for change in changes), result]), fresh)

    if now.order.customer_email != then.order.customer_email:
        return outdated("The order is no longer that of the customer who asked.")
    present = _before_cancelling(then, now, request).without(request)
    verdict = assess(policy, present, units, request.asked_at, rounded_after=then.claims)
    if not isinstance(verdict, Entitlement):
        return outdated(f"{verdict_of(verdict)}.")
    if (verdict.grant.units, verdict.grant.cancels, now.order.currency) != (
        (units, request.grant.cancels, request.currency)
    ):
        return outdated("It can no longer be done as it was asked.")
    role = policy.required_role(then, request.amount_minor)
    role_now = policy.required_role(present, verdict.amount_minor, beside=then.claims)
    if verdict.amount_minor == request.amount_minor and role.covers(role_now):
        return None
    fresh = assess(policy, present, units, request.asked_at)
    if not isinstance(fresh, Entitlement):
        return outdated(f"{verdict_of(fresh)}.")
    if fresh.amount_minor == request.amount_minor:
        return outdated("With the order's other refunds, it now needs a lead.", fresh)
    was, gives = (format_money(r.amount_minor, request.currency) for r in (request, fresh))
    return outdated(f"The policy now gives {gives}, not {was}.", fresh)


def _before_cancelling(then: Purchase, now: Purchase, request: Request) -> Purchase:
    """A shop that cancels the order because we told it to still owes the refund."""
    was_told = request.grant.cancels and now.payout(request.approval_id)
    if was_told and now.order.status is Status.CANCELLED:
        return now.changed(order=Order(**dict(now.order) | {"status": then.order.status}))
    return now
