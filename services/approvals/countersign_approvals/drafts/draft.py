"""An answer that waits for a person, and the rules for deciding one."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field

from countersign_approvals.drafts.citing import sources_for
from countersign_approvals.refusals import Cause, Refusal
from countersign_contracts.base import Strict, Text
from countersign_contracts.conversation import Citation, Draft, Source
from countersign_contracts.team import DraftProposed


class DraftStatus(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    EDITED = "edited"
    REJECTED = "rejected"
    EXPIRED = "expired"


class DraftDecision(Strict):
    action: Literal["approve", "edit", "reject"]
    text: Text | None = Field(None, max_length=8000, description="What to send, for `edit`.")
    no_sources: bool = Field(False, description="To send it without any citation.")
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
    original: Draft | None = Field(
        None, description="The agent's own, once the sources and checks are those of `sent_text`."
    )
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

    def is_changed_by(self, text: str) -> bool:
        return text.split() not in ([], self.text.split())

    def sources_of(self, text: str, passages: Sequence[Source]) -> tuple[Source, ...]:
        """What sending `text` would cite. `passages` are the help center's closest to it."""
        return sources_for(text, self, passages) if self.is_changed_by(text) else self.sources

    def decide(
        self, reviewer: str, decision: DraftDecision, passages: Sequence[Source], at: datetime
    ) -> Self | Refusal:
        if self.status is not DraftStatus.PENDING:
            by = f" by {self.decided_by}" if self.decided_by else ""
            return Refusal(Cause.ALREADY_SETTLED, f"This draft was already {self.status}{by}.")
        decided = {"decided_by": reviewer, "decided_at": at}
        if decision.action == "reject":
            return self.model_copy(update={"status": DraftStatus.REJECTED, **decided})
        text = (decision.text or "").strip()
        if decision.action == "edit" and not text:
            return Refusal(Cause.NOT_ALLOWED, "An edit needs the text to send.")
        edited = self.is_changed_by(text)
        if self.failed_checks and not edited:
            return Refusal(Cause.NOT_ALLOWED, "This draft failed its checks. Edit it or reject it.")
        sources = () if decision.no_sources else self.sources_of(text, passages)
        sent = {"sent_text": text or self.text, "sources": sources, **decided}
        if not edited and sources == self.sources:
            return self.model_copy(update={"status": DraftStatus.APPROVED, **sent})
        original = Draft.model_validate(dict(self))
        unscored = {"original": original, "failed_checks": (), "faithfulness": None}
        return self.model_copy(update={"status": DraftStatus.EDITED, **sent, **unscored})
