"""A ticket: a conversation or a task that waits for a person."""

from enum import StrEnum
from typing import Self
from uuid import UUID

from pydantic import AwareDatetime

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Citation, Priority
from countersign_contracts.requests import Request
from countersign_contracts.team import AttentionRequested, Condition, HandoffRequested

NOTE_CHARACTERS = 20_000
QUOTING = "The customer wrote:"
REPLY_NOT_DELIVERED = "reply_not_delivered"
NOTE_IS_FULL = "Later messages are in the transcript."


class TicketStatus(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"


class Ticket(Frozen):
    id: UUID
    status: TicketStatus = TicketStatus.OPEN
    conversation_id: UUID | None
    turn_id: UUID | None = None
    """The turn that was handed off. A task has none."""
    customer_email: str | None
    reason: str
    priority: Priority
    note: str
    closest_articles: tuple[Citation, ...] = ()
    forms: tuple[Request, ...] = ()
    """What the customer last asked of each order, for staff to start from. None is open."""
    condition: Condition | None = None
    """When it ends, the ticket is resolved, with no `resolved_by`."""
    silences_agent: bool = False
    opened_at: AwareDatetime
    taken_by: str | None = None
    resolved_by: str | None = None
    resolved_at: AwareDatetime | None = None

    @classmethod
    def for_handoff(cls, event: HandoffRequested) -> Self:
        return cls(
            id=event.id,
            conversation_id=event.conversation_id,
            turn_id=event.turn_id,
            customer_email=event.customer.email,
            reason=event.handoff.reason,
            priority=event.handoff.priority,
            note=_paragraph(event),
            closest_articles=event.handoff.closest_articles,
            forms=_with((), event.handoff.form),
            silences_agent=event.handoff.silences_agent,
            opened_at=event.occurred_at,
        )

    @classmethod
    def for_task(cls, event: AttentionRequested) -> Self:
        return cls.model_validate(dict(event) | {"opened_at": event.occurred_at})

    def joined_by(self, event: HandoffRequested) -> Self:
        """A further handoff in the conversation adds to its ticket, and can only raise it."""
        note = f"{self.note}\n\n{_paragraph(event)}"
        if len(note) > NOTE_CHARACTERS:
            note = self.note.removesuffix(f"\n\n{NOTE_IS_FULL}") + f"\n\n{NOTE_IS_FULL}"
        raised = event.handoff.priority < self.priority
        return self.model_copy(
            update={
                "note": note,
                "forms": _with(self.forms, event.handoff.form),
                "reason": event.handoff.reason if raised else self.reason,
                "priority": event.handoff.priority if raised else self.priority,
                "silences_agent": self.silences_agent or event.handoff.silences_agent,
            }
        )

    def takes(self, event: HandoffRequested) -> bool:
        """A message that crosses with a resolution opens a new ticket, so that someone sees it."""
        fits = self.turn_id is not None or (event.follow_up and self.silences_agent)
        return fits and self.status is TicketStatus.OPEN

    def form_for(self, order_id: str) -> Request | None:
        return next((form for form in self.forms if form.order_id == order_id), None)


def _with(forms: tuple[Request, ...], new: Request | None) -> tuple[Request, ...]:
    return (*(form for form in forms if form.order_id != new.order_id), new) if new else forms


def _paragraph(event: HandoffRequested) -> str:
    why = "" if event.follow_up else f"Reason: {event.handoff.reason.replace('_', ' ')}."
    return f"{why} {event.handoff.detail}\n{QUOTING} {event.message}".strip()
