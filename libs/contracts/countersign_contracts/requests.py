"""What is asked of an order. It has the same shape from every door, and in every service."""

from enum import StrEnum
from typing import Annotated, Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from countersign_contracts.base import Frozen, Strict, Text

REFUND = "refund"

Name = Annotated[Text, Field(min_length=1, max_length=600)]


class Reason(StrEnum):
    CHANGED_MIND = "changed_mind"


class _Given(Strict):
    """Shows only the fields that are set, so that adding one changes no signature."""

    @model_serializer(mode="wrap")
    def _without_the_unset(self, serialize: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields: dict[str, Any] = serialize(self)
        return {name: value for name, value in fields.items() if value is not None}


class LineTerms(_Given):
    line_id: Name
    quantity: Annotated[int, Field(strict=True, ge=1, le=1_000_000)] = 1
    name: Name | None = Field(None, description="For display. The product fills it in.")


class Terms(_Given):
    """Each kind takes some of these."""

    lines: tuple[LineTerms, ...] = Field((), max_length=500)

    @property
    def units(self) -> dict[str, int]:
        return {line.line_id: line.quantity for line in self.lines}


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
