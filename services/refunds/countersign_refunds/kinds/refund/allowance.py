"""Which rule of the policy a refund falls under, and what that rule allows."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from countersign_contracts.requests import Method, Reason
from countersign_refunds.books.request import RequestState
from countersign_refunds.kinds import goods
from countersign_refunds.kinds.kind import Case, Declined, NeedsPerson, Refusal
from countersign_refunds.kinds.refund import wording
from countersign_refunds.kinds.refund.wording import Bar, declined
from countersign_refunds.orders.order import Status
from countersign_refunds.policy.line_rules import LineRule, rule_for
from countersign_refunds.policy.sections import Bookings, Returns

_GOODS_CAME = (Reason.CHANGED_MIND, Reason.DAMAGED, Reason.WRONG_ITEM)


@dataclass(frozen=True)
class Allowance:
    rule: str
    cancels: bool = False
    percent: int = 100
    whole_takes_shipping: bool = False
    """A request for all that is left gets all that is left of the shipping."""
    lines: dict[str, LineRule] = field(default_factory=dict)
    """By line id, for goods that go back."""
    charges_restocking: bool = False
    fee_minor: int = 0
    barred: dict[str, Declined] = field(default_factory=dict)


def allowance_for(case: Case) -> Allowance | Refusal:
    policy, purchase, order, reason = case.policy, case.purchase, case.order, case.request.reason
    if reason is Reason.EXCEPTION:
        return _for_an_exception(case)
    match purchase.status:
        case Status.CANCELLED if any(r.state is RequestState.FAILED for r in purchase.requests):
            return NeedsPerson.FAILED_PAYOUT
        case Status.CANCELLED:
            return declined(Bar.ALREADY_CANCELLED, order)
        case _ if reason.is_claim:
            return _for_a_claim(case)
        case Status.COMPLETED:
            return NeedsPerson.COMPLETED_WORK
        case Status.ACTIVE:
            return NeedsPerson.SUBSCRIPTION
        case Status.SCHEDULED if policy.bookings:
            return _for_a_booking(case, policy.bookings)
        case Status.PENDING if policy.returns:
            if not policy.returns.cancel_before_shipping:
                return declined(Bar.NOT_CANCELLABLE, order)
            return Allowance("Cancelled before shipping", cancels=True, whole_takes_shipping=True)
        case Status.SHIPPED if policy.returns and not order.untracked:
            return declined(Bar.NOT_YET_DELIVERED, order)
        case Status.SHIPPED | Status.DELIVERED if policy.returns:
            return _for_a_return(case, policy.returns)
    return NeedsPerson.NO_POLICY


def _for_a_booking(case: Case, bookings: Bookings) -> Allowance | Refusal:
    if case.order.starts_at is None:
        return NeedsPerson.MISSING_DATE
    # In UTC, because subtracting two times in one zone ignores a clock change between them.
    notice = case.order.starts_at.astimezone(UTC) - case.at.astimezone(UTC)
    paying = [tier for tier in bookings.tiers if tier.percent]
    for tier in paying:
        if notice >= timedelta(hours=tier.hours_before):
            rule = f"Booking cancelled {tier.hours_before} hours or more ahead: {tier.percent}%"
            rule += _if_moved_late(case, tier.hours_before)
            return Allowance(rule, cancels=True, percent=tier.percent, whole_takes_shipping=True)
    return wording.too_little_notice(case.order, paying[-1].hours_before if paying else None)


def _if_moved_late(case: Case, hours: int) -> str:
    """Moving a booking far ahead and then cancelling it would otherwise pass unseen."""
    for request in case.purchase.granted:
        if start := request.grant.before.get("starts_at"):
            notice = (datetime.fromisoformat(start) - request.asked_at) // timedelta(hours=1)
            if notice < hours:
                return f". It was moved earlier, with only {notice} hours' notice"
    return ""


def _for_a_return(case: Case, returns: Returns) -> Allowance | Refusal:
    order, rules = case.order, _line_rules(case)
    wanted = {id: rules[id] for id in case.wanted}
    barred, closed, windows = {}, {}, set[str]()
    for id, rule in wanted.items():
        ended = goods.window_ended(case, rule.window_days, rule.until)
        if isinstance(ended, NeedsPerson):
            return ended
        if isinstance(ended, date):
            closed[id] = wording.window_closed(order, rule, ended)
            barred[id] = wording.line_too_late(order.lines_by_id[id], ended)
        elif bar := goods.bar_on(order.lines_by_id[id], returns):
            barred[id] = bar
        else:
            windows.add(wording.window(rule))
    if closed.keys() == wanted.keys() and len({each.text for each in closed.values()}) == 1:
        return next(iter(closed.values()))
    name = f"Returned {' or '.join(sorted(windows))}"
    if transit := goods.transit_days(case):
        name += f", which the shop does not report: {transit} days allowed for transit"
    is_credit = case.request.terms.method is Method.STORE_CREDIT
    fee = 0 if is_credit else returns.fee.get(order.currency, 0)
    return Allowance(name, lines=rules, charges_restocking=True, fee_minor=fee, barred=barred)


def _for_a_claim(case: Case) -> Allowance | Refusal:
    rule = goods.claim_rule(case)
    if isinstance(rule, Declined | NeedsPerson):
        return rule
    if case.request.reason is Reason.NOT_RECEIVED:
        earlier = (request for request in case.purchase.granted if request.is_refund)
        some_came = any(r.reason in _GOODS_CAME and not r.grant.cancels for r in earlier)
        return Allowance(rule, whole_takes_shipping=not some_came)
    return Allowance(rule, lines=_line_rules(case))


def _for_an_exception(case: Case) -> Allowance:
    """No window, exclusion, tier or fee applies. What is yet to ship or happen is cancelled."""
    rule = "An exception to the policy"
    if case.purchase.status in (Status.PENDING, Status.SCHEDULED, Status.CANCELLED):
        return Allowance(rule, cancels=True, whole_takes_shipping=True)
    is_goods = case.order.status in (Status.SHIPPED, Status.DELIVERED)
    return Allowance(rule, lines=_line_rules(case) if is_goods else {})


def _line_rules(case: Case) -> dict[str, LineRule]:
    order, policy = case.order, case.policy
    return {
        id: rule_for(line, order, policy.returns, policy.zone)
        for id, line in order.lines_by_id.items()
    }
