"""Demo mode's look at the console. It needs no login, so it shows one visitor's own things only."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from sqlalchemy import ColumnElement, Table

TOUR_COOKIE = "countersign_tour"
# Reserved, so that no real customer can use the demo's privileges.
DEMO_DOMAIN = "@example.com"


@dataclass(frozen=True)
class Tour:
    conversation_id: UUID
    """Only its own visitor knows it."""

    @classmethod
    def of(cls, cookie: str) -> Self:
        try:
            return cls(UUID(cookie))
        except ValueError:
            return cls(UUID(int=0))

    def shows(self, conversation_id: object, customer_email: str | None) -> bool:
        own = str(conversation_id) == str(self.conversation_id)
        return own and (customer_email or "").endswith(DEMO_DOMAIN)

    def rows_of(self, table: Table) -> ColumnElement[bool]:
        own = table.c.conversation_id == self.conversation_id
        return own & table.c.customer_email.endswith(DEMO_DOMAIN)
