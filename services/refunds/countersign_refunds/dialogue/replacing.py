"""A waiting request cannot change, so it is withdrawn, and what is still wanted is asked again."""

from collections.abc import Iterator, Sequence

from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.understanding.account import Account, LineKey
from countersign_refunds.understanding.commands import Want, Wish, wishes_behind


def in_the_way(wishes: Sequence[Wish], account: Account) -> Iterator[Wish]:
    """Withdrawals of the requests that want something else for the same thing."""
    for request in account.waiting():
        for earlier in wishes_behind(request) if not request.reason.is_staff_only else ():
            if any(_contradicts(wish, earlier, account) for wish in wishes):
                target = earlier.targets[0].but(approval_id=request.approval_id)
                yield Wish(want=Want.WITHDRAWAL, targets=(target,))


def take_back(
    withdrawals: Sequence[Wish], account: Account
) -> tuple[list[OpenedRequest], list[Wish]]:
    """The requests to withdraw, and what else they hold, which is to be asked for again."""
    targets = [wish.targets[0] for wish in withdrawals]
    requests = {target.approval_id: account.request(target) for target in targets}
    gone = {(target.approval_id, target.line_id): target.quantity for target in targets}
    rest = []
    for id, request in requests.items():
        if (id, None) in gone or request.reason.is_staff_only or not request.terms.lines:
            continue
        for wish in wishes_behind(request):
            [line] = wish.targets
            left, key = line.quantity or 0, (id, line.line_id)
            left -= (gone[key] or left) if key in gone else 0
            if left > 0:
                rest.append(wish.but(targets=(line.but(quantity=left),)))
    return list(requests.values()), rest


def _contradicts(wish: Wish, earlier: Wish, account: Account) -> bool:
    [target], [before] = wish.targets, earlier.targets
    if wish.want in (Want.NEW_TIME, Want.NEW_ADDRESS) and earlier.want is Want.REFUND:
        return (
            target.order_id == before.order_id and not account.purchases[target.order_id].remaining
        )
    if not wish.overlaps(earlier) or wish.only_asking:
        return False
    if not wish.want.takes_items:
        return (wish.address, wish.starts_at) != (earlier.address, earlier.starts_at)
    is_the_same = (wish.want, wish.store_credit) == (earlier.want, earlier.store_credit) and (
        target.variant_ids in (None, before.variant_ids)
    )
    if not target.line_id:
        return not is_the_same
    is_free = account.left(LineKey(target.order_id, target.line_id)) >= (target.quantity or 1)
    return not is_free and not is_the_same
