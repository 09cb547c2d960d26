"""An order as the shop last described it, in minor units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_contracts.requests import LineTerms

ALL_REFUNDS = "export"
"""The id of a refund that stands for all of an order's, since exports give them no ids."""


class Status(StrEnum):
    PENDING = "pending"
    SHIPPED = "shipped"
    DELIVERED = "delivered"
    SCHEDULED = "scheduled"
    COMPLETED = "completed"
    ACTIVE = "active"
    CANCELLED = "cancelled"


class Line(Frozen):
    id: str | None = None
    """The shop's own. Without it, `Order.lines_by_id` derives one."""
    name: str
    product_id: str | None = None
    variant_id: str | None = None
    sku: str | None = None
    options: dict[str, str] = {}
    quantity: int = 1
    unit_price_minor: int
    discount_minor: int = 0
    """Taken off this line alone, before the order's discount is spread."""
    tax_minor: int = 0
    category: str | None = None
    final_sale: bool | None = None
    """None if the shop has not said, which leaves it to the catalog."""

    @property
    def value_minor(self) -> int:
        return self.unit_price_minor * self.quantity - self.discount_minor


class ShippingAddress(Frozen):
    """As the shop has it, which may be less than a customer must give to change it."""

    line1: str | None = None
    line2: str | None = None
    city: str | None = None
    region: str | None = None
    postal_code: str | None = None
    country: str | None = None
    """A two-letter code, or None if the shop names no country that is known."""

    def __str__(self) -> str:
        place = " ".join(filter(None, [self.region, self.postal_code]))
        return ", ".join(filter(None, [self.line1, self.line2, self.city, place, self.country]))


class Payment(Frozen):
    method: str
    amount_minor: int
    reference: str | None = None


class RefundedLine(Frozen):
    line_id: str
    quantity: int


class ShopRefund(Frozen):
    """A refund in the shop's records. It may be one of ours, which its id then shows."""

    id: str
    amount_minor: int
    lines: tuple[RefundedLine, ...] = ()


class Order(Frozen):
    id: str
    customer_email: str
    currency: str
    status: Status
    lines: tuple[Line, ...]
    placed_at: AwareDatetime | None = None
    shipped_at: AwareDatetime | None = None
    delivered_at: AwareDatetime | None = None
    untracked: bool = False
    """The shop will never report a delivery, so `shipped` is the last that is heard."""
    starts_at: AwareDatetime | None = None
    renews_at: AwareDatetime | None = None
    ends_at: AwareDatetime | None = None
    """Of a subscription that will not renew."""
    shipping_address: ShippingAddress | None = None
    tracking_number: str | None = None
    discount_minor: int = 0
    shipping_minor: int = 0
    tip_minor: int = 0
    refunds: tuple[ShopRefund, ...] = ()
    refunded_minor: int = 0
    """Returned outside Countersign."""
    refunded_in_all_minor: int = 0
    """An export's total of refunds, which also counts those made here."""
    payments: tuple[Payment, ...] | None = None
    """None means that the total was paid by card."""
    updated_at: AwareDatetime | None = None
    """When the shop last changed it, so that an older description cannot replace this one."""
    discrepancy: str | None = None
    """What does not add up in the shop's figures, for the person who gets its requests."""

    @property
    def total_minor(self) -> int:
        lines = sum(line.value_minor + line.tax_minor for line in self.lines)
        return lines - self.discount_minor + self.shipping_minor + self.tip_minor

    @property
    def paid_minor(self) -> int:
        if self.payments is None:
            return self.total_minor
        return sum(payment.amount_minor for payment in self.payments)

    @property
    def unpaid_minor(self) -> int:
        return max(0, self.total_minor - self.paid_minor)

    @property
    def derived_ids(self) -> list[str]:
        return derived_line_ids([(line.name, line.unit_price_minor) for line in self.lines])

    @cached_property
    def lines_by_id(self) -> dict[str, Line]:
        return {line.id or id: line for id, line in zip(self.derived_ids, self.lines, strict=True)}

    def listing(self, units: Mapping[str, int] | None = None) -> tuple[LineTerms, ...]:
        """Those units, or else all, as terms show them."""
        lines = self.lines_by_id
        units = units or {id: line.quantity for id, line in lines.items()}
        return tuple(
            LineTerms(
                line_id=id,
                quantity=count,
                name=lines[id].name if id in lines else None,
                variant_id=lines[id].variant_id if id in lines else None,
            )
            for id, count in units.items()
        )


def derived_line_ids(names_and_prices: Sequence[tuple[str, int]]) -> list[str]:
    """For lines that the shop gives none. By name and then price, to outlast a sorting."""
    seen, ids = Counter[str](), {}
    for place, (typed, _) in sorted(enumerate(names_and_prices), key=lambda each: each[1][1]):
        name = " ".join(typed.casefold().split())
        seen[name] += 1
        ids[place] = f"{name}#{seen[name]}"
    return [ids[place] for place in sorted(ids)]
