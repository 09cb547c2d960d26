"""What a form or a button sends in place of words, so that there is nothing to interpret."""

from uuid import UUID

from countersign_contracts.base import Event, Frozen
from countersign_contracts.conversation import Focus, PastMessage, Speaker, Turn
from countersign_contracts.dispatch import ProposalConfirmed, RequestSubmitted, WithdrawalSubmitted
from countersign_contracts.requests import Request


class NewRequest(Frozen):
    request: Request

    def event(self, turn: Turn) -> Event:
        return RequestSubmitted(id=turn.id, turn=turn, request=self.request)


class Withdrawal(Frozen):
    approval_id: UUID

    def event(self, turn: Turn) -> Event:
        return WithdrawalSubmitted(id=turn.id, turn=turn, approval_id=self.approval_id)


class Confirmation(Frozen):
    """A yes to one proposal, whatever has been said since."""

    text: str
    language: str
    focus: Focus

    def event(self, turn: Turn) -> Event:
        history = (PastMessage(role=Speaker.AGENT, text=self.text, focus=self.focus),)
        as_proposed = turn.model_copy(update={"history": history, "language": self.language})
        return ProposalConfirmed(id=turn.id, turn=as_proposed)


Submission = NewRequest | Withdrawal
