"""What every reader is given, and how it reports."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal
from zoneinfo import ZoneInfo

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]


class InvalidOrders(ValueError):
    pass


@dataclass
class Reading:
    """One reading of one file."""

    zone: ZoneInfo
    """Of times that have no offset."""
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    currency: str | None = None
    """Of orders that name none."""
    usual_currency: Callable[[], str | None] = lambda: None
    """Of the orders that the shop already has."""
    notes: Counter[str] = field(default_factory=Counter)
    """Each assumption made, for the person who imports."""

    def note(self, assumption: str) -> None:
        self.notes[assumption] += 1
