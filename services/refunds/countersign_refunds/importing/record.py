"""One order in the documented format, where amounts are decimal strings in major units."""

from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic_core import to_json

from countersign_contracts.base import Email, Text
from countersign_contracts.money import MAX_MINOR, Currency, format_money, to_major, to_minor
from countersign_refunds.rules.order import Line, Order, Payment, Status

# Amounts repeat, and converting them is much of a long import's work.
_to_minor = lru_cache(maxsize=1 << 16)(to_minor)


@lru_cache(maxsize=1 << 16)
def _major(minor: int, currency: str) -> str:
    return str(to_major(minor, currency))


def _plausible(moment: datetime) -> datetime:
    if not 1990 <= moment.year <= 2200:
        raise ValueError(f"the year {moment.year} is not plausible")
    return moment


def _status(value: Any) -> Any:
    return (
        value.strip().lower().replace("canceled", "cancelled") if isinstance(value, str) else value
    )


Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]
Label = Annotated[Text, Field(min_length=1, max_length=500)]


class Record(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value not in (None, "")}
        return fields


class LineRecord(Record):
    name: Label
    quantity: int = Field(1, ge=1, le=1_000_000)
    unit_price: Decimal
    discount: Decimal = Decimal(0)
    tax: Decimal = Decimal(0)
    category: Label | None = None
    final_sale: bool = False


class PaymentRecord(Record):
    method: Label
    amount: Decimal
    reference: Label | None = None


class OrderRecord(Record):
    id: Annotated[Text, Field(min_length=1, max_length=100)]
    customer_email: Email
    currency: Currency
    status: Annotated[Status, BeforeValidator(_status)]
    lines: list[LineRecord] = Field(min_length=1, max_length=500)
    placed_at: Moment | None = None
    delivered_at: Moment | None = None
    starts_at: Moment | None = None
    renews_at: Moment | None = None
    updated_at: Moment | None = None
    tracking_number: Label | None = None
    discount: Decimal = Decimal(0)
    shipping: Decimal = Decimal(0)
    refunded: Decimal = Decimal(0)
    refunded_in_all: Decimal = Decimal(0)
    payments: list[PaymentRecord] | None = Field(None, max_length=100)

    def to_order(self) -> Order:
        """Raises ValueError, naming the field, if the amounts make no sense."""
        order = Order(
            **{name: getattr(self, name) for name in _COPIED},
            lines=tuple(self._line(place, line) for place, line in enumerate(self.lines)),
            discount_minor=self._minor("discount", self.discount),
            shipping_minor=self._minor("shipping", self.shipping),
            refunded_minor=self._minor("refunded", self.refunded),
            refunded_in_all_minor=self._minor("refunded_in_all", self.refunded_in_all),
            payments=None if self.payments is None else tuple(map(self._payment, self.payments)),
        )
        value = sum(line.value_minor for line in order.lines)
        if order.discount_minor > value:
            worth = format_money(value, self.currency)
            raise ValueError(f"discount: {self.discount} is more than the lines' {worth}")
        if order.total_minor > MAX_MINOR or order.paid_minor > MAX_MINOR:
            raise ValueError("the order's total is too large")
        return order

    def _line(self, place: int, record: LineRecord) -> Line:
        line = Line(
            name=record.name,
            quantity=record.quantity,
            unit_price_minor=self._minor(f"lines.{place}.unit_price", record.unit_price),
            discount_minor=self._minor(f"lines.{place}.discount", record.discount),
            tax_minor=self._minor(f"lines.{place}.tax", record.tax),
            category=record.category,
            final_sale=record.final_sale,
        )
        if line.value_minor < 0:
            raise ValueError(f"lines.{place}.discount: is more than the line's price")
        return line

    def _payment(self, record: PaymentRecord) -> Payment:
        amount = self._minor("payments.amount", record.amount)
        return Payment(method=record.method, amount_minor=amount, reference=record.reference)

    def _minor(self, field: str, amount: Decimal) -> int:
        try:
            return _to_minor(amount, self.currency) if amount else 0
        except ValueError as error:
            raise ValueError(f"{field}: {error}") from None


_COPIED = (Order.model_fields.keys() & OrderRecord.model_fields.keys()) - {"lines", "payments"}


def json_line(order: Order) -> str:
    """The order in the documented format, which reads back as the same order."""
    fields = order.model_dump(mode="json", exclude_defaults=True)
    return to_json(in_major_units(fields, order.currency)).decode()


def in_major_units(fields: dict[str, Any], currency: str) -> dict[str, Any]:
    """Turns each `x_minor` into the decimal string `x`, in lines and payments too."""
    record: dict[str, Any] = {}
    for name, value in fields.items():
        if name.endswith("_minor"):
            record[name.removesuffix("_minor")] = _major(value, currency)
        elif isinstance(value, list):
            record[name] = [in_major_units(part, currency) for part in value]
        else:
            record[name] = value
    return record
