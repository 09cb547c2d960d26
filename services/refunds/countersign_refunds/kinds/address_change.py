"""Another delivery address, before the order ships."""

from countersign_contracts.language import _
from countersign_contracts.requests import Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Entitlement, Kind, Offer
from countersign_refunds.kinds.order_changes import another_is_open, unshipped


def _assess(case: Case) -> Assessment:
    changes, order, address = case.policy.changes, case.order, case.request.terms.address
    refusal = unshipped(
        case,
        changes.address if changes else None,
        if_shipped=_("Sorry, {order} has shipped, so its address can't change."),
        if_not_allowed=_("Sorry, an order's address can't change once it is placed."),
    )
    if refusal := refusal or another_is_open(case):
        return refusal
    old, rule = order.shipping_address, "Changed before shipping"
    if address and str(old).casefold() == str(address).casefold():
        text = _("{order} is already going to {address}.")
        return Declined("no_change", text.format(order=order.id, address=address))
    if old and address and old.country != address.country:
        rule += f". It moves from {old.country} to {address.country}, so check shipping and tax"
    return Entitlement(
        rule=rule,
        summary=_summary(case),
        terms=Terms(address=address),
        grant=Grant.changing(order, shipping_address=address),
    )


def _summary(case: Case) -> str:
    address = case.request.terms.address or _("another address")
    return _("send {order} to {address}").format(order=case.order.id, address=address)


KIND = Kind(
    "address_change",
    _assess,
    lambda _order: [Offer(_("Change the address"), takes=("address",))],
    _summary,
    needs={"address"},
    takes_claims=False,
)
