"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "note", "wrong"]
    check: str
    detail: str
    """It never holds a secret's value."""
    fix: str | None = None
