"""One order in the documented format, where amounts are decimal strings in major units."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import to_json

from countersign_contracts.base import Email, Text
from countersign_contracts.money import MAX_MINOR, Currency, format_money, to_major, to_minor
from countersign_contracts.requests import Name
from countersign_refunds.orders.catalog import Product
from countersign_refunds.orders.importing.addresses import read_address
from countersign_refunds.orders.order import (
    Line,
    Order,
    Payment,
    RefundedLine,
    ShopRefund,
    Status,
)
from countersign_runtime.failures import describe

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
Id = Annotated[Text, Field(min_length=1, max_length=100)]
Options = Annotated[dict[Label, Label], Field(max_length=50)]


class Record(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_and_filled(cls, fields: Any) -> Any:
        """A misspelt key would change a refund in silence. A null is as good as absent."""
        if not isinstance(fields, dict):
            return fields
        if unknown := fields.keys() - _keys(cls):
            raise ValueError("; ".join(_unknown(key, _keys(cls)) for key in sorted(unknown)[:5]))
        return {name: value for name, value in fields.items() if value not in (None, "")}


@cache
def _keys(record: type[Record]) -> frozenset[str]:
    return frozenset(record.model_fields)


def _unknown(key: str, known: frozenset[str]) -> str:
    spelled = key[:40].lower()
    within = sorted(name for name in known if spelled in name or name in spelled.split("_"))
    close = get_close_matches(spelled, known, 1, 0.8) or within or get_close_matches(spelled, known)
    hint = f"did you mean {close[0]!r}?" if close else "`metadata` takes anything"
    return f"{key[:40]!r} is not a known key ({hint})"


class LineRecord(Record):
    id: Id | None = None
    name: Label
    product_id: Label | None = None
    variant_id: Label | None = None
    sku: Label | None = None
    options: Options = Field(default_factory=dict)
    quantity: int = Field(1, ge=1, le=1_000_000)
    unit_price: Decimal
    discount: Decimal = Decimal(0)
    tax: Decimal = Decimal(0)
    category: Label | None = None
    final_sale: bool | None = None
    metadata: Any = None


class AddressRecord(Record):
    line1: Text = ""
    line2: Text = ""
    city: Text = ""
    region: Text = ""
    postal_code: Text = ""
    country: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _or_one_line(cls, fields: Any) -> Any:
        return {"line1": fields} if isinstance(fields, str) else fields


class PaymentRecord(Record):
    method: Label
    amount: Decimal
    reference: Label | None = None


class RefundedLineRecord(Record):
    line_id: Name
    quantity: int = Field(ge=1, le=1_000_000)


class RefundRecord(Record):
    id: Id
    amount: Decimal
    lines: list[RefundedLineRecord] = Field([], max_length=500)


class OrderRecord(Record):
    id: Id
    customer_email: Email
    currency: Currency
    status: Annotated[Status, BeforeValidator(_status)]
    lines: list[LineRecord] = Field(min_length=1, max_length=500)
    placed_at: Moment | None = None
    shipped_at: Moment | None = None
    delivered_at: Moment | None = None
    untracked: bool = False
    starts_at: Moment | None = None
    renews_at: Moment | None = None
    ends_at: Moment | None = None
    updated_at: Moment | None = None
    shipping_address: AddressRecord | None = None
    tracking_number: Label | None = None
    discount: Decimal = Decimal(0)
    shipping: Decimal = Decimal(0)
    tip: Decimal = Decimal(0)
    refunds: list[RefundRecord] = Field(default_factory=list, max_length=500)
    refunded: Decimal = Decimal(0)
    refunded_in_all: Decimal = Decimal(0)
    payments: list[PaymentRecord] | None = Field(None, max_length=100)
    discrepancy: Annotated[Text, Field(max_length=2000)] | None = None
    metadata: Any = None

    def to_order(self) -> Order:
        """Raises ValueError, naming the field, if the amounts make no sense."""
        order = Order(
            **{name: getattr(self, name) for name in _COPIED},
            lines=tuple(self._line(place, line) for place, line in enumerate(self.lines)),
            shipping_address=self.shipping_address and read_address(vars(self.shipping_address)),
            discount_minor=self._minor("discount", self.discount),
            shipping_minor=self._minor("shipping", self.shipping),
            tip_minor=self._minor("tip", self.tip),
            refunds=tuple(map(self._refund, self.refunds)),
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
        if any(line.id for line in order.lines):
            ids = (line.id or id for line, id in zip(order.lines, order.derived_ids, strict=True))
            refuse_repeated_ids("lines", ids)
        if order.refunds:
            _check_refunds(order)
        return order

    def _line(self, place: int, record: LineRecord) -> Line:
        line = Line(
            id=record.id,
            name=record.name,
            product_id=record.product_id,
            variant_id=record.variant_id,
            sku=record.sku,
            options=record.options,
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

    def _refund(self, record: RefundRecord) -> ShopRefund:
        lines = tuple(RefundedLine(**line.model_dump()) for line in record.lines)
        amount = self._minor("refunds.amount", record.amount)
        return ShopRefund(id=record.id, amount_minor=amount, lines=lines)

    def _minor(self, field: str, amount: Decimal) -> int:
        try:
            return _to_minor(amount, self.currency) if amount else 0
        except ValueError as error:
            raise ValueError(f"{field}: {error}") from None


_NESTED = {"lines", "payments", "refunds", "shipping_address"}
_COPIED = (Order.model_fields.keys() & _keys(OrderRecord)) - _NESTED


def refuse_repeated_ids(field: str, ids: Iterable[str]) -> None:
    seen = set()
    for id in ids:
        if id in seen:
            raise ValueError(f"{field}: two have the id {id!r}")
        seen.add(id)


def _check_refunds(order: Order) -> None:
    refuse_repeated_ids("refunds", (refund.id for refund in order.refunds))
    bought = {id: line.quantity for id, line in order.lines_by_id.items()}
    refunded: Counter[str] = Counter()
    for refund in order.refunds:
        for line in refund.lines:
            if line.line_id not in bought:
                raise ValueError(
                    f"refunds: {refund.id!r} names {line.line_id!r}, which is no line's id"
                )
            refunded[line.line_id] += line.quantity
            if refunded[line.line_id] > bought[line.line_id]:
                raise ValueError(
                    f"refunds: they return {refunded[line.line_id]} of line {line.line_id!r}, "
                    f"but {bought[line.line_id]} were bought"
                )
    if sum(refund.amount_minor for refund in order.refunds) > MAX_MINOR:
        raise ValueError("refunds: their total is too large")


def explained(error: ValueError) -> str:
    """The fields that a record refused, and why."""
    if isinstance(error, ValidationError):
        return describe(error).replace("Value error, ", "").removeprefix("body: ")
    return str(error)


def json_line(item: Order | Product) -> str:
    """In the documented format, which reads back as the same order or product."""
    fields = item.model_dump(mode="json", exclude_defaults=True)
    return to_json(in_major_units(fields, item.currency)).decode()


def in_major_units(fields: dict[str, Any], currency: str) -> dict[str, Any]:
    """Turns each `x_minor` into the decimal string `x`, at every level."""
    record: dict[str, Any] = {}
    for name, value in fields.items():
        if name.endswith("_minor"):
            record[name.removesuffix("_minor")] = _major(value, currency)
        elif isinstance(value, list):
            record[name] = [in_major_units(part, currency) for part in value]
        else:
            record[name] = value
    return record
