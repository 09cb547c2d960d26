"""Turns wishes that lack nothing into requests: one for each order, kind and reason."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from countersign_contracts.requests import LineTerms, Method, Request, Terms
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.orders.order import Status
from countersign_refunds.understanding.account import Account
from countersign_refunds.understanding.commands import WANT_OF_KIND, Want, Wish


@dataclass(frozen=True)
class Draft:
    request: Request
    wishes: tuple[Wish, ...]


def drafts_of(wishes: Iterable[Wish], account: Account) -> list[Draft]:
    grouped: dict[Request, list[Wish]] = {}
    for wish in wishes:
        purchase = account.purchases[wish.targets[0].order_id]
        grouped.setdefault(_without_lines(wish, purchase), []).append(wish)
    drafts = []
    for request, group in grouped.items():
        purchase = account.purchases[request.order_id]
        lines = {
            (line.line_id, line.new_variant_id): line
            for wish in group
            for line in _lines(wish, purchase)
        }
        terms = request.terms.model_copy(update={"lines": tuple(lines.values())})
        drafts.append(Draft(request.model_copy(update={"terms": terms}), tuple(group)))
    return drafts


def _without_lines(wish: Wish, purchase: Purchase) -> Request:
    want = Want.REFUND if wish.want is Want.REMEDY else wish.want
    kind = next(kind for kind, its_want in WANT_OF_KIND.items() if its_want is want)
    if want is Want.SWAP and purchase.status is Status.PENDING and not wish.reason.is_claim:
        kind = "item_change"
    method = Method.STORE_CREDIT if wish.store_credit and want is Want.REFUND else None
    terms = Terms(method=method, address=wish.address, starts_at=wish.starts_at)
    return Request(kind=kind, order_id=purchase.order.id, reason=wish.reason, terms=terms)


def _lines(wish: Wish, purchase: Purchase) -> Iterator[LineTerms]:
    if not wish.want.takes_items:
        return
    [target] = wish.targets
    units = purchase.remaining or dict(purchase.taken)
    if target.line_id:
        units = {target.line_id: target.quantity or 1}
    new = target.variant_ids[0] if target.variant_ids and wish.want is Want.SWAP else None
    for line in purchase.order.listing(units):
        yield line.model_copy(update={"new_variant_id": new})
