"""An approved request as a shop is given it, and what can come of it."""

import re
from dataclasses import dataclass
from uuid import UUID

from countersign_refunds.books.request import OpenedRequest

_MARK = re.compile(r"Countersign ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")


@dataclass(frozen=True)
class Job:
    request: OpenedRequest
    """Its `approval_id` is the idempotency key, and its `grant` says what was paid for what."""
    amount_minor: int
    """Exactly what goes back. Fees or a reviewer may have made it less than the grant's values."""
    units: dict[str, int]
    """By the shop's line id, what is refunded or swapped."""
    restock: bool
    """The goods never left, or have come back sound."""
    progress: str | None = None
    """From the latest `Pending`."""

    @property
    def mark(self) -> str:
        """For a refund's note, by which it is known again."""
        return f"Countersign {self.request.approval_id}"


def marked_in(note: str | None) -> UUID | None:
    found = _MARK.search(note or "")
    return UUID(found[1]) if found else None


@dataclass(frozen=True)
class Done:
    refund_id: str | None = None
    left_to_do: str = ""
    """A loose end, such as a balance to collect. It opens a ticket."""
    rewrote_lines: bool = False
    """The swapped units have left the shop's order, and the new ones are lines of their own."""


@dataclass(frozen=True)
class Pending:
    """Begun and not finished: one step of several, or something that the shop does in its own time.

    `progress` is stored, and `carry_out` is called again with it. There is no new assessment.
    """

    progress: str
    detail: str
    refund_id: str | None = None


@dataclass(frozen=True)
class Refused:
    """No money has moved. The payout fails, and a ticket gives the reason."""

    reason: str


@dataclass(frozen=True)
class ByHand:
    """No money has moved, and the API cannot do it for this order. It becomes a task."""

    reason: str


@dataclass(frozen=True)
class Unknown:
    """The shop may have acted, so `look_for` comes next."""

    reason: str
    lasting: bool = False
    """No look will tell, so a person is asked at once."""


@dataclass(frozen=True)
class Absent:
    proven: bool
    """Or a repeat is harmless, as under an idempotency key. Otherwise a person is asked."""


Outcome = Done | Pending | Refused | ByHand | Unknown
