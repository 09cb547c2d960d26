"""Money back: for a return, a cancellation or a claim, or as goodwill."""

from collections.abc import Iterator

from countersign_contracts.language import _, pgettext
from countersign_contracts.requests import REFUND, Method, Reason
from countersign_refunds.kinds.kind import Case, Kind, Offer
from countersign_refunds.kinds.refund.rule import assess_refund
from countersign_refunds.orders.order import Order, Status
from countersign_refunds.orders.phrases import PROBLEMS, items


def _offers(order: Order) -> Iterator[Offer]:
    if order.status in (Status.PENDING, Status.SCHEDULED):
        yield Offer(pgettext("an order", "Cancel"), takes=("lines",))
    else:
        yield Offer(_("Return"), takes=("lines",))
        for reason in PROBLEMS:
            yield Offer(pgettext("to do", "Refund"), reason, takes=("lines",))


def _as_asked(case: Case) -> str:
    request, order = case.request, case.order
    what = f"{items(order.listing(request.terms.units))} ({order.id})"
    if request.terms.method is Method.STORE_CREDIT:
        what = _("{items} for store credit").format(items=what)
    if request.reason is not Reason.CHANGED_MIND:
        return _("refund {items}").format(items=what)
    if order.status in (Status.PENDING, Status.SCHEDULED):
        return _("cancel {items}").format(items=what)
    return _("return {items}").format(items=what)


KIND = Kind(REFUND, assess_refund, _offers, _as_asked, may_have={"lines", "method", "amount_minor"})
