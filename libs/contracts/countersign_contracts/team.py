"""The events by which the team is brought in and takes part."""

from typing import Literal, Self
from uuid import UUID

from countersign_contracts.base import Event, Frozen
from countersign_contracts.conversation import (
    Citation,
    Customer,
    Draft,
    Handoff,
    Outcome,
    Priority,
)


class HandoffRequested(Event):
    """The customer has been told that a person will pick the conversation up."""

    conversation_id: UUID
    turn_id: UUID
    customer: Customer
    message: str
    handoff: Handoff
    follow_up: bool = False
    """A person already held the conversation when this message came."""


class DraftProposed(Event):
    """The customer has been told that an answer is being checked."""

    conversation_id: UUID
    turn_id: UUID
    customer: Customer
    question: str
    draft: Draft


class PersonReplied(Event):
    """A person has answered a ticket, or dealt with a draft."""

    conversation_id: UUID
    author: str
    text: str
    citations: tuple[Citation, ...] = ()
    outcome: Literal[Outcome.PERSON_REPLY, Outcome.ANSWERED, Outcome.HANDOFF] = Outcome.PERSON_REPLY
    """`answered` for a draft that was sent, and `handoff` for one that became a ticket."""


class HoldChanged(Event):
    """A person has taken the conversation over, or given it back to the agent."""

    conversation_id: UUID
    held: bool
    revision: int
    """Grows with each change, because events can arrive out of order."""


class Condition(Frozen):
    """The state that something is in, such as a payout that is held."""

    subject: str
    state: str
    revision: int
    """Grows with each change, because events can arrive out of order."""

    @classmethod
    def of_payout(cls, approval_id: UUID, status: str, revision: int) -> Self:
        """`refund.settled` tells of its changes."""
        return cls(subject=f"payout {approval_id}", state=status, revision=revision)

    def has_ended(self, state: str, revision: int) -> bool:
        return revision > self.revision and state != self.state


class ConditionChanged(Event):
    """A ticket about the subject's earlier state needs nobody any more."""

    condition: Condition
    note: str


class AttentionRequested(Event):
    """Something outside a turn needs a person, such as a payout that failed."""

    conversation_id: UUID | None = None
    customer_email: str | None = None
    reason: str
    priority: Priority
    note: str
    condition: Condition | None = None
    """If it needs a person only while this lasts."""
