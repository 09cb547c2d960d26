"""A booking moved to another time. Whoever approves it checks that the time is free."""

from datetime import UTC, datetime, timedelta

from countersign_contracts.language import _, ngettext
from countersign_contracts.requests import Reason, Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds.kind import (
    Assessment,
    Case,
    Declined,
    Entitlement,
    Kind,
    NeedsPerson,
    Offer,
)
from countersign_refunds.kinds.order_changes import another_is_open
from countersign_refunds.orders.order import Status
from countersign_refunds.orders.phrases import moment

FURTHEST = timedelta(days=730)


def _assess(case: Case) -> Assessment:
    order, bookings, new = case.order, case.policy.bookings, case.request.terms.starts_at
    if case.purchase.status is not Status.SCHEDULED:
        text = _("{order} is not a booking that is still to come.")
        return Declined("not_a_booking", text.format(order=order.id))
    rule = "An exception to the policy"
    if case.request.reason is not Reason.EXCEPTION:
        if (hours := bookings.reschedule_until_hours if bookings else None) is None:
            return NeedsPerson.NO_POLICY
        if order.starts_at is None:
            return NeedsPerson.MISSING_DATE
        if order.starts_at.astimezone(UTC) - case.at.astimezone(UTC) < timedelta(hours=hours):
            text = ngettext(
                "Sorry, moving {order} needs {hours} hour's notice. It stays as it is.",
                "Sorry, moving {order} needs {hours} hours' notice. It stays as it is.",
                hours,
            )
            return Declined("too_little_notice", text.format(order=order.id, hours=hours))
        rule = f"Moved {hours} hours or more ahead"
    if refusal := another_is_open(case):
        return refusal
    if new and not _is_possible(new, case):
        return Declined("impossible_time", _("Please choose a time within the next two years."))
    if new == order.starts_at:
        text = _("{order} is already booked for {time}.")
        return Declined("no_change", text.format(order=order.id, time=_when(case)))
    return Entitlement(
        rule=f"{rule}. Check that the new time is free",
        summary=_summary(case),
        terms=Terms(starts_at=new),
        grant=Grant.changing(order, starts_at=new),
    )


def _is_possible(new: datetime, case: Case) -> bool:
    return case.at < new < case.at + FURTHEST


def _when(case: Case) -> str:
    new = case.request.terms.starts_at
    return moment(new, case.policy.zone) if new and _is_possible(new, case) else _("another time")


def _summary(case: Case) -> str:
    return _("move {order} to {time}").format(order=case.order.id, time=_when(case))


KIND = Kind(
    "reschedule",
    _assess,
    lambda _order: [Offer(_("Move the booking"), takes=("starts_at",))],
    _summary,
    needs={"starts_at"},
    takes_claims=False,
)
