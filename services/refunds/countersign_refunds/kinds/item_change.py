"""Goods swapped for another variant before they ship."""

from functools import partial

from countersign_refunds.kinds import swapping
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Kind, Offer
from countersign_refunds.kinds.order_changes import unshipped


def _assess(case: Case) -> Assessment:
    changes = case.policy.changes
    if refusal := unshipped(case, changes.items if changes else None, "items"):
        return refusal
    swaps = swapping.swaps_in(case)
    if not isinstance(swaps, list):
        return swaps
    if same := next((swap for swap in swaps if swap.variant is None), None):
        return Declined("no_change", f"That is the {same.line.name} that you have ordered.")
    return swapping.entitlement(
        case, swaps, "Changed before shipping", "swap", frees_when_done=True
    )


KIND = Kind(
    "item_change",
    _assess,
    lambda _order: [Offer("Change an item", takes=("lines", "variants"))],
    partial(swapping.as_asked, "swap"),
    needs={"lines"},
    takes_claims=False,
)
