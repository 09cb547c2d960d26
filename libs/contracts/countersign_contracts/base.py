"""What every contract is built from."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import UUID, uuid4, uuid5

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

_ALL_BUT_SIGNS = re.compile(
    "[^\N{KELVIN SIGN}\N{ANGSTROM SIGN}\N{OHM SIGN}\N{GREEK CAPITAL THETA SYMBOL}]+"
)


def now() -> datetime:
    return datetime.now(UTC)


def derived_id(cause: UUID, effect: str) -> UUID:
    """The same cause always gives the same id, so that repeated work is recognised as a repeat."""
    return uuid5(cause, effect)


def _storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("contains a NUL character")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError("contains half of a surrogate pair") from None
    return text


def fold_case(text: str) -> str:
    """Lower case for an identity. `str.lower` would also turn four signs into plain letters."""
    return _ALL_BUT_SIGNS.sub(lambda run: run[0].lower(), text)


def _email(text: str) -> str:
    address = fold_case(_storable(text).strip())
    name, _, domain = address.rpartition("@")
    if not name or not domain or len(address) > 320 or any(map(str.isspace, address)):
        raise ValueError("is not an email address")
    return address


Text = Annotated[str, AfterValidator(_storable)]
"""A string from outside that Postgres can store."""

Email = Annotated[str, AfterValidator(_email)]
"""A customer's identity, lower-cased so that a token and an order always agree."""


class Frozen(BaseModel):
    """Unknown fields are ignored, so a newer service may add one while an older one still runs."""

    model_config = ConfigDict(frozen=True)


class Strict(Frozen):
    """For what people send: a misspelt field must not fall back to a default in silence."""

    model_config = ConfigDict(extra="forbid")


class Event(Frozen):
    id: UUID = Field(default_factory=uuid4)
    version: Literal[1] = 1
    occurred_at: AwareDatetime = Field(default_factory=now)
