"""What a turn is to do and say. It can wait for approvals halfway, so it is all plain data."""

from functools import reduce
from uuid import UUID

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.requests import Request
from countersign_refunds.understanding.agenda import Agenda

# One reply has one outcome. What the customer must answer comes first, and then what has changed.
_WEIGHTIEST_FIRST = (
    Outcome.HANDOFF,
    Outcome.NEEDS_CONFIRMATION,
    Outcome.NEEDS_DETAILS,
    Outcome.REFUND_PENDING,
    Outcome.REQUEST_PENDING,
    Outcome.REFUND_WITHDRAWN,
)


class Withdrawal(Frozen):
    order_id: str
    approval_id: UUID


class Plan(Frozen):
    withdraw: tuple[Withdrawal, ...] = ()
    open: tuple[Request, ...] = ()
    done: tuple[Reply, ...] = ()
    """Of what has been withdrawn and opened so far."""
    say: tuple[Reply, ...] = ()
    """The last may ask a question."""
    question: str | None = None
    """For the help center."""

    @property
    def order_ids(self) -> set[str]:
        """Of the orders that it changes."""
        return {r.order_id for r in self.open} | {each.order_id for each in self.withdraw}

    @property
    def outcome(self) -> Outcome | None:
        outcomes = [part.outcome for part in (*self.done, *self.say)]
        return next((each for each in (*_WEIGHTIEST_FIRST, *outcomes) if each in outcomes), None)

    @property
    def reply(self) -> Reply | None:
        if not (parts := (*self.done, *self.say)):
            return None
        focus = parts[-1].focus
        if not (focus and focus.awaiting):
            focus = Agenda.after(part.focus for part in parts).focus()
        joined = reduce(Reply.followed_by, parts)
        return joined.model_copy(update={"outcome": self.outcome, "focus": focus})
