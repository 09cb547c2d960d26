"""All that the dialogue can be told. Every interpreter, and every button, speaks in these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_contracts.requests import Address, Method, Reason
from countersign_refunds.books.request import OpenedRequest


class Want(StrEnum):
    REFUND = "refund"
    SWAP = "swap"
    """An exchange or a change of item, as the order has shipped or not."""
    REMEDY = "remedy"
    """A claim that does not yet say whether money or a replacement is wanted."""
    NEW_ADDRESS = "new_address"
    NEW_TIME = "new_time"
    END_SUBSCRIPTION = "end_subscription"
    GOODWILL = "goodwill"
    WITHDRAWAL = "withdrawal"
    ORDER_STATUS = "order_status"
    REQUEST_STATUS = "request_status"

    @property
    def takes_items(self) -> bool:
        return self in (Want.REFUND, Want.SWAP, Want.REMEDY)

    @property
    def only_reads(self) -> bool:
        return self in (Want.ORDER_STATUS, Want.REQUEST_STATUS)


class Target(Frozen):
    """An order, or one of its lines. What is None has not been said."""

    order_id: str
    line_id: str | None = None
    whole: bool = False
    """All that is left of the order is meant, so there is no need to ask which items."""
    quantity: int | None = None
    variant_ids: tuple[str, ...] | None = None
    """Those that fit what is wanted in its place."""
    approval_id: UUID | None = None
    """Of the request to withdraw."""

    def but(self, **fields: object) -> Self:
        return self.model_copy(update=fields)


class Wish(Frozen):
    """One thing that the customer wants, as far as it is known."""

    want: Want
    targets: tuple[Target, ...] = ()
    """Alternatives. With several, the customer is asked which."""
    reason: Reason = Reason.CHANGED_MIND
    store_credit: bool = False
    address: Address | None = None
    starts_at: AwareDatetime | None = None
    amount_minor: int | None = None
    """Of goodwill."""
    additional: bool = False
    """They said "another", so it is no repeat of a request that waits."""
    only_asking: bool = False
    """They want to know what it would bring."""
    plain: bool = False
    """It has one reading, and need not be read back."""

    def but(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def overlaps(self, other: "Wish") -> bool:
        """Whether both could be about the same thing, so that only one can be done."""
        rivals = self.want is other.want or (self.want.takes_items and other.want.takes_items)
        return rivals and any(
            ours.order_id == theirs.order_id
            and (ours.line_id == theirs.line_id or None in (ours.line_id, theirs.line_id))
            for ours in self.targets
            for theirs in other.targets
        )

    def repeats(self, other: "Wish") -> bool:
        manner = {"plain", "additional", "only_asking"}
        return self.model_dump(exclude=manner) == other.model_dump(exclude=manner)


@dataclass(frozen=True)
class Start:
    wish: Wish


@dataclass(frozen=True)
class Fill:
    """What the wish that was asked about has become."""

    wishes: tuple[Wish, ...]


@dataclass(frozen=True)
class Pick:
    places: tuple[int, ...]


@dataclass(frozen=True)
class Confirm:
    pass


@dataclass(frozen=True)
class Deny:
    """Drops whatever was being asked about."""


@dataclass(frozen=True)
class Ask:
    question: str
    of_catalog: bool = False
    """It may be about a product's stock or price. If none is named, the help center gets it."""


@dataclass(frozen=True)
class AskForPerson:
    pass


@dataclass(frozen=True)
class NameUnknownOrder:
    typed: str


Command = Start | Fill | Pick | Confirm | Deny | Ask | AskForPerson | NameUnknownOrder

WANT_OF_KIND = {
    "refund": Want.REFUND,
    "exchange": Want.SWAP,
    "item_change": Want.SWAP,
    "address_change": Want.NEW_ADDRESS,
    "reschedule": Want.NEW_TIME,
    "subscription_cancel": Want.END_SUBSCRIPTION,
}


def wishes_behind(request: OpenedRequest) -> Iterator[Wish]:
    """What would open it again."""
    terms = request.terms
    wish = Wish(
        want=WANT_OF_KIND[request.kind],
        targets=(Target(order_id=request.order_id),),
        reason=request.reason,
        store_credit=terms.method is Method.STORE_CREDIT,
        address=terms.address,
        starts_at=terms.starts_at,
        additional=True,
        plain=True,
    )
    if not terms.lines:
        yield wish
    for line in terms.lines:
        new = line.new_variant_id or line.variant_id
        target = Target(
            order_id=request.order_id,
            line_id=line.line_id,
            quantity=line.quantity,
            variant_ids=(new,) if new and wish.want is Want.SWAP else None,
        )
        yield wish.but(targets=(target,))


def wishes_in(commands: Iterable[Command]) -> Iterator[Wish]:
    for command in commands:
        if isinstance(command, Start):
            yield command.wish
        elif isinstance(command, Fill):
            yield from command.wishes
