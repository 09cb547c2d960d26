"""What is asked of an order. It has the same shape from every door, and in every service."""

from collections import Counter
from enum import StrEnum
from typing import Annotated, Any

from babel import Locale
from pydantic import (
    AfterValidator,
    AwareDatetime,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from countersign_contracts.base import Frozen, Strict, Text
from countersign_contracts.money import PositiveMinor

REFUND = "refund"
_REGIONS = set(map(str, Locale("en").territories))
_COUNTRIES = {code for code in _REGIONS if code.isalpha()} - {"EU", "EZ", "UN", "ZZ"}

Name = Annotated[Text, Field(min_length=1, max_length=600)]


class Reason(StrEnum):
    CHANGED_MIND = "changed_mind"
    DAMAGED = "damaged"
    WRONG_ITEM = "wrong_item"
    NOT_RECEIVED = "not_received"
    GOODWILL = "goodwill"
    """Money back while the goods are kept."""
    EXCEPTION = "exception"
    """What the policy would decline."""

    @property
    def is_claim(self) -> bool:
        return self in (Reason.DAMAGED, Reason.WRONG_ITEM, Reason.NOT_RECEIVED)

    @property
    def is_staff_only(self) -> bool:
        return self in (Reason.GOODWILL, Reason.EXCEPTION)


class Method(StrEnum):
    ORIGINAL = "original"
    STORE_CREDIT = "store_credit"


def _one_line(text: str) -> str:
    if not (words := text.split()):
        raise ValueError("is blank")
    return " ".join(words)


def _country(code: str) -> str:
    if (upper := code.strip().upper()) not in _COUNTRIES:
        raise ValueError(f"{code[:20]!r} is not a two-letter country code such as US")
    return upper


AddressLine = Annotated[Text, Field(max_length=200), AfterValidator(_one_line)]
Country = Annotated[str, AfterValidator(_country)]


class _Given(Strict):
    """Shows only the fields that are set, so that adding one changes no signature."""

    @model_serializer(mode="wrap")
    def _without_the_unset(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields: dict[str, Any] = serialize(self)
        return {name: value for name, value in fields.items() if value is not None}


class Address(_Given):
    line1: AddressLine
    line2: AddressLine | None = None
    city: AddressLine
    region: AddressLine | None = None
    postal_code: AddressLine
    country: Country

    def __str__(self) -> str:
        place = " ".join(filter(None, [self.region, self.postal_code]))
        return ", ".join(filter(None, [self.line1, self.line2, self.city, place, self.country]))


class LineTerms(_Given):
    line_id: Name
    quantity: Annotated[int, Field(strict=True, ge=1, le=1_000_000)] = 1
    name: Name | None = Field(None, description="For display. The product fills it in.")
    variant_id: Name | None = Field(None, description="As it was bought. The product fills it in.")
    new_variant_id: Name | None = None

    def __str__(self) -> str:
        return f"{self.name}" if self.quantity == 1 else f"{self.quantity} × {self.name}"


class Terms(_Given):
    """Each kind takes some of these."""

    lines: tuple[LineTerms, ...] = Field((), max_length=500)
    method: Method | None = None
    address: Address | None = None
    starts_at: AwareDatetime | None = None
    amount_minor: PositiveMinor | None = Field(None, description="Of goodwill.")

    @property
    def units(self) -> dict[str, int]:
        units = Counter[str]()
        for line in self.lines:
            units[line.line_id] += line.quantity
        return dict(units)


class Request(Frozen):
    kind: Name = REFUND
    """One of those in the refunds service's registry."""
    order_id: Name
    reason: Reason = Reason.CHANGED_MIND
    terms: Terms = Terms()

    @property
    def is_refund(self) -> bool:
        return self.kind == REFUND

    def as_request(self) -> "Request":
        """Without whatever else a subclass holds."""
        return Request(kind=self.kind, order_id=self.order_id, reason=self.reason, terms=self.terms)
