"""Makes one list of a message's wishes: each thing once, and nothing that is to be kept."""

from collections.abc import Iterator, Sequence

from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.commands import Target, Want, Wish
from countersign_refunds.understanding.lexicon import Cue
from countersign_refunds.understanding.quantities import kept_count
from countersign_refunds.understanding.targets import Finder
from countersign_refunds.understanding.topics import Topic

Spared = dict[LineKey, int | None]
"""How many of each line are to be kept. None is all."""


def reconciled(wishes: Sequence[Wish], kept: Sequence[Topic], finder: Finder) -> list[Wish]:
    lines = {key: kept_count(t) for t in kept if t.item for key in finder.lines(t, Want.REFUND)}
    orders = {id for topic in kept if topic.is_order for id in topic.order_ids}
    wishes = list(_without_headings(wishes, finder))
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


def _without_headings(wishes: Sequence[Wish], finder: Finder) -> Iterator[Wish]:
    """In "Return A-1, just the lamp", the order only says where the item is."""
    for place, wish in enumerate(wishes):
        whole = {target.order_id for target in wish.targets if target.whole}
        items = [w for w in wishes if any(t.line_id and t.order_id in whole for t in w.targets)]
        follow = [each for each in items if each in wishes[place:]]
        if not items:
            yield wish
        elif finder.message.has(Cue.EVERYTHING) or not follow:
            yield wish.but(plain=False)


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


def _sparing(wish: Wish, spared: Spared, account: Account) -> list[Wish]:
    if wish.want is not Want.REFUND or not spared:
        return [wish]
    holding = [t for t in wish.targets if t.whole and t.order_id in {k.order_id for k in spared}]
    if len(holding) != 1:
        rest = tuple(filter(None, (_less(target, spared, account) for target in wish.targets)))
        return [wish.but(targets=rest)] if rest else []
    keys = account.lines_of([holding[0].order_id])
    # "All but one of the mugs" speaks only of mugs.
    keys = [key for key in keys if spared.get(key)] or keys
    lines = (Target(order_id=k.order_id, line_id=k.line_id, quantity=account.left(k)) for k in keys)
    rest = tuple(filter(None, (_less(line, spared, account) for line in lines if line.quantity)))
    return [wish.but(targets=(line,)) for line in rest]


def _less(target: Target, spared: Spared, account: Account) -> Target | None:
    key = LineKey(target.order_id, target.line_id or "")
    # "Return one mug and keep the other mugs" has already said how many.
    if key not in spared or 0 < (target.quantity or 0) < account.left(key):
        return target
    rest = account.left(key) - (spared[key] or account.left(key))
    return target.but(quantity=rest) if rest > 0 else None
