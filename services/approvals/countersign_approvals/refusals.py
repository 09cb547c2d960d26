"""The expected reasons why a person's action is not carried out."""

from dataclasses import dataclass
from enum import Enum, auto


class Cause(Enum):
    NOT_FOUND = auto()
    ROLE_TOO_LOW = auto()
    ALREADY_SETTLED = auto()
    NOT_ALLOWED = auto()


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    detail: str
