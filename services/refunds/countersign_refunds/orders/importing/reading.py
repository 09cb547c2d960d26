"""What every reader is given, and how it reports."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from countersign_contracts.base import now

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]
DECIMAL_MARKS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}

NO_CURRENCY = "names no currency; add one, give --currency, or set `currency` in the policy"


class InvalidFile(ValueError):
    pass


class Ambiguous(InvalidFile):
    """A spelling that puts the whole file in doubt, and not only the order that has it."""


@dataclass
class Reading:
    """One reading of one file."""

    zone: ZoneInfo
    """Of times that have no offset."""
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    currency: str | None = None
    """Of orders or products that name none."""
    shop_currency: str | None = None
    """The policy's, for a file that shows none."""
    at: datetime = field(default_factory=now)
    """Decides which sale prices hold."""
    notes: Counter[str] = field(default_factory=Counter)
    """Each assumption made, for the person who imports."""
    troubles: list[str] = field(default_factory=list)
    """A sentence for each order or product that was left out, or that needs a person."""

    def note(self, assumption: str) -> None:
        self.notes[assumption] += 1

    @property
    def assumptions(self) -> list[str]:
        return [
            f"Note: {note}" + (f" ({times:,} times)" if times > 1 else "")
            for note, times in self.notes.items()
        ]


def known_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Europe/Paris") from None
