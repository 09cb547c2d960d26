"""What a reviewer sends, and the amount that it comes to."""

from typing import Annotated, Literal

from pydantic import Field

from countersign_approvals.refusals import Cause, Refusal
from countersign_contracts.base import Frozen, Strict, Text
from countersign_contracts.money import PositiveMinor, format_money
from countersign_contracts.refunds import PricedRequest, Translations
from countersign_contracts.requests import LineTerms, Terms
from countersign_contracts.typed_money import read_amount

SomeLines = Annotated[tuple[LineTerms, ...], Field(min_length=1, max_length=500)]


class Part(Frozen):
    """Some of a request's lines, as the policy has worked them out."""

    terms: Terms
    summary: str
    amount_minor: int
    due_minor: int
    instructions: str
    awaits_return: bool
    translations: Translations = {}


class Decision(Strict):
    action: Literal["approve", "reject"]
    lines: SomeLines | None = Field(None, description="To approve only these, and free the rest.")
    amount_minor: PositiveMinor | None = Field(None, description="To approve less than is owed.")
    amount_major: Text | None = Field(None, description='The same as people write it: "12.50".')
    note: Text | None = Field(None, max_length=2000, description="For staff and the audit log.")
    customer_message: Text | None = Field(
        None, max_length=2000, description="Added to the customer's notice."
    )

    @property
    def names_an_amount(self) -> bool:
        return self.amount_minor is not None or self.amount_major is not None

    def amount_for(self, request: PricedRequest) -> int | Refusal:
        if not self.names_an_amount:
            return request.amount_minor
        if not request.is_refund:
            return Refusal(Cause.NOT_ALLOWED, "Only a refund can be lowered.")
        amount = typed_amount(self.amount_minor, self.amount_major, request.currency)
        if isinstance(amount, int) and not 0 < amount <= request.amount_minor:
            most = format_money(request.amount_minor, request.currency)
            return Refusal(
                Cause.NOT_ALLOWED, f"Approve more than zero, and at most the policy's {most}."
            )
        return amount


def typed_amount(minor: int | None, major: str | None, currency: str) -> int | Refusal:
    if major is None:
        return minor or 0
    if minor:
        return Refusal(Cause.NOT_ALLOWED, "Give amount_minor or amount_major, not both.")
    try:
        return read_amount(major, currency)
    except ValueError as error:
        return Refusal(Cause.NOT_ALLOWED, f"{error}.")
