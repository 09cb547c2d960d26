"""An answer that waits for a person, and the rules for deciding one."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field

from countersign_approvals.refusals import Cause, Refusal
from countersign_contracts.base import Strict, Text
from countersign_contracts.conversation import Citation, Draft, DraftProposed


class DraftStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    EDITED = "edited"
    REJECTED = "rejected"
    EXPIRED = "expired"


class DraftDecision(Strict):
    action: Literal["approve", "edit", "reject"]
    text: Text | None = Field(None, max_length=8000, description="What to send, for `edit`.")
    note: Text | None = Field(None, max_length=2000)


class DraftReview(Draft):
    id: UUID
    status: DraftStatus = DraftStatus.PENDING
    conversation_id: UUID
    turn_id: UUID
    customer_email: str
    question: str
    proposed_at: AwareDatetime
    sent_text: str | None = None
    decided_by: str | None = None
    decided_at: AwareDatetime | None = None

    @classmethod
    def from_proposal(cls, event: DraftProposed) -> Self:
        known = {"customer_email": event.customer.email, "proposed_at": event.occurred_at}
        return cls.model_validate(dict(event) | dict(event.draft) | known)

    @property
    def citations(self) -> tuple[Citation, ...]:
        cited = (Citation.model_validate(source.model_dump()) for source in self.sources)
        return tuple(dict.fromkeys(cited))

    def decide(self, reviewer: str, decision: DraftDecision, at: datetime) -> Self | Refusal:
        if self.status is not DraftStatus.PENDING:
            by = f" by {self.decided_by}" if self.decided_by else ""
            return Refusal(Cause.ALREADY_SETTLED, f"This draft was already {self.status}{by}.")
        decided = {"decided_by": reviewer, "decided_at": at}
        if decision.action == "reject":
            return self.model_copy(update={"status": DraftStatus.REJECTED, **decided})
        text = (decision.text or "").strip()
        if decision.action == "edit" and not text:
            return Refusal(Cause.NOT_ALLOWED, "An edit needs the text to send.")
        edited = bool(text) and text.split() != self.text.split()
        if self.failed_checks and not edited:
            return Refusal(Cause.NOT_ALLOWED, "This draft failed its checks. Edit it or reject it.")
        status = DraftStatus.EDITED if edited else DraftStatus.APPROVED
        return self.model_copy(update={"status": status, "sent_text": text or self.text, **decided})
