"""Another delivery address, before the order ships."""

from countersign_contracts.requests import Terms
from countersign_refunds.books.request import Grant
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Entitlement, Kind, Offer
from countersign_refunds.kinds.order_changes import another_is_open, unshipped


def _assess(case: Case) -> Assessment:
    changes, order, address = case.policy.changes, case.order, case.request.terms.address
    if refusal := unshipped(
        case, changes.address if changes else None, "address"
    ) or another_is_open(case):
        return refusal
    old, rule = order.shipping_address, "Changed before shipping"
    if address and str(old).casefold() == str(address).casefold():
        return Declined("no_change", f"{order.id} is already going to {address}.")
    if old and address and old.country != address.country:
        rule += f". It moves from {old.country} to {address.country}, so check shipping and tax"
    return Entitlement(
        rule=rule,
        summary=_summary(case),
        terms=Terms(address=address),
        grant=Grant.changing(order, shipping_address=address),
    )


def _summary(case: Case) -> str:
    return f"send {case.order.id} to {case.request.terms.address or 'another address'}"


KIND = Kind(
    "address_change",
    _assess,
    lambda _order: [Offer("Change the address", takes=("address",))],
    _summary,
    needs={"address"},
    takes_claims=False,
)
