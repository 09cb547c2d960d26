"""The events that carry a turn to the service that will reply to it."""

from typing import Any, Self
from uuid import UUID

from countersign_contracts.base import Event, derived_id
from countersign_contracts.clauses import Clause
from countersign_contracts.conversation import Intent, Reply, Turn
from countersign_contracts.requests import Request


class MessageReceived(Event):
    """A customer's message is stored, and its turn has come."""

    turn: Turn


class RequestSubmitted(Event):
    """A turn that came from a form, so that there is nothing to interpret."""

    turn: Turn
    request: Request


class WithdrawalSubmitted(Event):
    """A turn that came from a request's Withdraw button."""

    turn: Turn
    approval_id: UUID


class ProposalConfirmed(Event):
    """A turn that came from the button for a proposal. Its history is that proposal alone."""

    turn: Turn


class IntentClassified(Event):
    turn: Turn
    intent: Intent

    @classmethod
    def of(cls, turn: Turn, intent: Intent, **more: Any) -> Self:
        return cls(id=derived_id(turn.id, cls.__name__), turn=turn, intent=intent, **more)


class QuestionClassified(IntentClassified):
    """The help center may have the answer."""

    question: str | None = None
    """The part of the message that is left to answer, if refunds has dealt with the rest."""
    reply_so_far: Reply | None = None


class OrderIntentClassified(IntentClassified):
    """The message is about the customer's own orders or refunds."""

    clauses: tuple[Clause, ...] = ()
