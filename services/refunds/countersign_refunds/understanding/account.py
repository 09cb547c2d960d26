"""One customer's orders at one moment: all that a message may be about."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from pydantic import ValidationError

from countersign_contracts.requests import Address
from countersign_refunds.books.purchase import Purchase
from countersign_refunds.books.request import OpenedRequest
from countersign_refunds.orders.catalog import Variant
from countersign_refunds.orders.order import Line
from countersign_refunds.policy.policy import Policy
from countersign_refunds.understanding.commands import Target, Wish


class LineKey(NamedTuple):
    order_id: str
    line_id: str


@dataclass(frozen=True)
class Account:
    purchases: dict[str, Purchase]
    """By their orders' ids, the newest first."""
    policy: Policy
    at: datetime

    @cached_property
    def lines(self) -> dict[LineKey, Line]:
        return {
            LineKey(order_id, line_id): line
            for order_id, purchase in self.purchases.items()
            for line_id, line in purchase.order.lines_by_id.items()
        }

    def lines_of(self, order_ids: Iterable[str]) -> list[LineKey]:
        return [
            LineKey(id, line) for id in order_ids for line in self.purchases[id].order.lines_by_id
        ]

    def left(self, key: LineKey) -> int:
        return self.purchases[key.order_id].remaining.get(key.line_id, 0)

    def variants(self, key: LineKey) -> tuple[Variant, ...]:
        product = self.purchases[key.order_id].product_of(self.lines[key])
        return product.variants if product else ()

    def waiting(self) -> Iterator[OpenedRequest]:
        """The requests that the customer can still withdraw."""
        for purchase in self.purchases.values():
            yield from (r for r in purchase.known_to_the_customer if r in purchase.undecided)

    def request(self, target: Target) -> OpenedRequest:
        assert target.approval_id
        return self.purchases[target.order_id].request(target.approval_id)

    def has(self, wish: Wish) -> bool:
        """An import or a decision may have come between two turns."""
        waiting = {request.approval_id for request in self.waiting()}
        return all(
            target.order_id in self.purchases
            and (not target.line_id or (target.order_id, target.line_id) in self.lines)
            and (not target.approval_id or target.approval_id in waiting)
            for target in wish.targets
        )

    def without(self, requests: Iterable[OpenedRequest]) -> "Account":
        """As it will be once they are withdrawn."""
        purchases = dict(self.purchases)
        for request in requests:
            purchases[request.order_id] = purchases[request.order_id].without(request)
        return Account(purchases, self.policy, self.at)

    @cached_property
    def with_nothing_waiting(self) -> "Account":
        return self.without(self.waiting())

    def other_addresses(self, order_ids: Sequence[str]) -> dict[str, Address]:
        """Where the other orders go, if that is somewhere else."""
        known = {id: each.order.shipping_address for id, each in self.purchases.items()}
        addresses = {}
        for id, address in known.items():
            if address and all(address != known[each] for each in order_ids):
                with suppress(ValidationError):  # the shop has less of it than a change needs
                    addresses[id] = Address.model_validate(address.model_dump())
        return addresses
