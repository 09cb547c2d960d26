"""Makes one list of a message's wishes: each thing once, and nothing that is to be kept."""

from collections.abc import Sequence

from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.commands import Want, Wish
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import Topic


def reconciled(wishes: Sequence[Wish], kept: Sequence[Topic], finder: Finder) -> list[Wish]:
    lines = {key for topic in kept if topic.item for key in finder.lines(topic, Want.REFUND)}
    orders = {id for topic in kept if topic.is_order for id in topic.order_ids}
    found: list[Wish] = []
    for wish in wishes:
        is_kept = wish.targets and all(target.order_id in orders for target in wish.targets)
        if is_kept or any(_is_covered(wish, other) for other in wishes if other is not wish):
            continue
        spared = _sparing(wish, lines, finder.account)
        found += [each for each in spared if not any(map(each.repeats, found))]
    if any(topic.is_unrecognised for topic in kept):  # "everything but the blue thing"
        return [
            wish.but(plain=False, targets=tuple(t.but(whole=False) for t in wish.targets))
            for wish in found
        ]
    return found


def _is_covered(wish: Wish, other: Wish) -> bool:
    """Whether the other says the same, more exactly or as part of a whole order."""
    if wish.want is not other.want or len(other.targets) != 1:
        return False
    [exact] = other.targets
    same_order = [target for target in wish.targets if target.order_id == exact.order_id]
    if exact.whole:
        return any(target.line_id or not target.whole for target in same_order) or (
            len(wish.targets) > 1 and bool(same_order)
        )
    is_vague = not any(target.line_id or target.whole for target in wish.targets)
    return bool(exact.line_id and same_order) and is_vague


def _sparing(wish: Wish, spared: set[LineKey], account: Account) -> list[Wish]:
    if wish.want is not Want.REFUND or not spared:
        return [wish]
    # "Return one mug and keep the other mugs" spares only those.
    rest = [
        target
        for target in wish.targets
        if (key := LineKey(target.order_id, target.line_id or "")) not in spared
        or 0 < (target.quantity or 0) < account.left(key)
    ]
    holding = [t for t in rest if t.whole and t.order_id in {key.order_id for key in spared}]
    if len(holding) != 1:
        return [wish.but(targets=tuple(rest))] if rest else []
    [order] = holding
    return [
        wish.but(targets=(order.but(line_id=key.line_id, whole=False, quantity=account.left(key)),))
        for key in account.lines_of([order.order_id])
        if key not in spared and account.left(key)
    ]
