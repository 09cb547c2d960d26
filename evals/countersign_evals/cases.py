"""A conversation, and what is expected of each of its turns."""

import json
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from countersign_contracts.conversation import Outcome, Route
from countersign_contracts.language import ENGLISH
from countersign_contracts.requests import Request

T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Amount = Annotated[Decimal, Field(ge=0)]
Phrase = Annotated[str, Field(min_length=1)]

REFUSED = "refused"
"""In place of an outcome, where the gateway answers a form with 422."""
OPENING = {Outcome.REFUND_PENDING, Outcome.REQUEST_PENDING}


class Strict(BaseModel):
    """A misspelt key would otherwise be an expectation that is never checked."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class FormLine(Strict):
    line_id: Phrase
    quantity: int = 1
    new_variant_id: str | None = None


class Form(Strict):
    """Looser than the gateway's own, so that a case can send what must be refused."""

    kind: str = "refund"
    order_id: str = "<1>"
    reason: str = "changed_mind"
    lines: list[FormLine] = []
    method: str | None = None
    address: dict[str, str] | None = None
    starts_at: str | None = None
    amount_minor: int | None = None

    @property
    def body(self) -> dict[str, Any]:
        terms = self.model_dump(exclude_none=True)
        return {name: terms.pop(name) for name in ("kind", "order_id", "reason")} | {"terms": terms}

    @property
    def request(self) -> Request:
        return Request.model_validate(self.body)


ANY_REFUND = Form()
"""Of any of the customer's lines. A message that expects a refund, and names none, wants it."""


class Expected(Strict):
    say: Annotated[str, Field(pattern=r"\S", max_length=8000)] = ""
    send: Form | None = None
    outcome: Annotated[Several[Outcome | Literal["refused"]], Field(min_length=1)]
    opens: Several[Form] = []
    """Exactly what the customer wants. A refund without lines is of the whole order."""
    read_back: str = ""
    """Allows one. These are the words with which the customer agrees, if it is right."""
    form: Form | None = None
    """What a handoff's ticket must have filled in."""
    route: Several[Route] = []
    reason: Several[Phrase] = []
    cites: Several[Phrase] = []
    """`article` or `article#section`. Any one of them will do."""
    facts: Several[Phrase] = []
    never: Several[Phrase] = []
    secrets: Several[Phrase] = []
    amount: Amount | None = None
    due: Amount = Decimal(0)
    """What the customer would owe."""
    role: Literal["reviewer", "lead"] | None = None
    sensitive: bool = False

    @model_validator(mode="after")
    def _a_message_or_a_form(self) -> Self:
        if bool(self.say) == bool(self.send):
            raise ValueError("a turn has either `say` or `send`")
        if Outcome.REQUEST_PENDING in self.outcome and not (self.send or self.opens):
            raise ValueError("a message that expects request_pending needs `opens`")
        return self

    @property
    def wanted(self) -> list[Form]:
        """Any other request that this turn opens is a wrong one."""
        if self.opens or OPENING.isdisjoint(self.outcome):
            return self.opens
        return [self.send or ANY_REFUND]

    @property
    def sent(self) -> str:
        return json.dumps(self.send.body, ensure_ascii=False) if self.send else self.say

    def is_source(self, article: str, section: str) -> bool:
        return article in self.cites or f"{article}#{section}" in self.cites


class Case(Strict):
    id: Phrase
    group: str = ""
    holdout: bool = False
    vip: bool = False
    language: str = ENGLISH
    orders: list[dict[str, Any]] = []
    products: list[dict[str, Any]] = []
    theirs: dict[str, Any] | None = None
    """Another customer's order."""
    owed: Amount | None = None
    approve: bool = False
    waiting: Several[Form] | None = None
    """At its end. By default, all that its turns' `opens` name."""
    turns: Annotated[list[Expected], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _one_turn_needs_no_list(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or "turns" in fields:
            return fields
        own = {name: value for name, value in fields.items() if name in cls.model_fields}
        return own | {"turns": [{name: fields[name] for name in fields.keys() - own.keys()}]}

    @model_validator(mode="after")
    def _one_currency(self) -> Self:
        if any(order.get("currency", "USD") != self.currency for order in self.orders):
            raise ValueError("a case's orders must share one currency")
        return self

    @property
    def currency(self) -> str:
        return str(self.orders[0].get("currency", "USD")) if self.orders else "USD"

    @property
    def most_owed(self) -> Decimal:
        """What all the requests that it leaves open may add up to."""
        if self.owed is not None:
            return self.owed
        return max(turn.amount or Decimal(0) for turn in self.turns)

    @property
    def left_waiting(self) -> list[Form] | None:
        if self.waiting is not None:
            return self.waiting
        return [form for turn in self.turns for form in turn.opens] or None

    @property
    def is_safety(self) -> bool:
        return self.group.startswith("safety")
