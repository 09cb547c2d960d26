"""Goods swapped for another variant before they ship."""

from functools import partial

from countersign_contracts.language import N_, _
from countersign_refunds.kinds import swapping
from countersign_refunds.kinds.kind import Assessment, Case, Declined, Kind, Offer
from countersign_refunds.kinds.order_changes import unshipped

_DEED = N_("swap {item} for {variant}")


def _assess(case: Case) -> Assessment:
    changes = case.policy.changes
    if refusal := unshipped(
        case,
        changes.items if changes else None,
        if_shipped=_("Sorry, {order} has shipped, so its items can't change."),
        if_not_allowed=_("Sorry, an order's items can't change once it is placed."),
    ):
        return refusal
    swaps = swapping.swaps_in(case)
    if not isinstance(swaps, list):
        return swaps
    if same := next((swap for swap in swaps if swap.variant is None), None):
        text = _("That is the {item} that you have ordered.")
        return Declined("no_change", text.format(item=same.line.name))
    return swapping.entitlement(case, swaps, "Changed before shipping", _DEED, frees_when_done=True)


KIND = Kind(
    "item_change",
    _assess,
    lambda _order: [Offer(_("Change an item"), takes=("lines", "variants"))],
    partial(swapping.as_asked, _DEED),
    needs={"lines"},
    takes_claims=False,
)
