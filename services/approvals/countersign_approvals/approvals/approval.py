"""An approval, and the rules for deciding one."""

from collections import Counter
from datetime import datetime
from typing import Self
from uuid import UUID

from pydantic import AwareDatetime, Field

from countersign_approvals.approvals.decision import Decision, Part
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff.reviewers import Reviewer
from countersign_contracts.base import derived_id
from countersign_contracts.refunds import (
    ActionExecute,
    ApprovalDecided,
    ApprovalRequested,
    ApprovalStatus,
    ApprovalSuperseded,
    BreakdownLine,
    Execute,
    PayoutStatus,
    PricedRequest,
    RefundExecute,
    Role,
)
from countersign_contracts.requests import LineTerms


class Approval(PricedRequest):
    id: UUID
    status: ApprovalStatus = ApprovalStatus.PENDING
    conversation_id: UUID | None
    turn_id: UUID | None
    customer_email: str
    rule: str
    breakdown: tuple[BreakdownLine, ...]
    policy_version: str
    required_role: Role
    requested_at: AwareDatetime
    requested_by: str | None = Field(None, description="Null for a customer.")
    request_note: str = ""
    needs_second_person: bool = False
    awaits_return: bool = False
    instructions: str = ""
    traceparent: str
    """Of the turn that asked for it."""
    assigned_to: str | None = None
    approved_minor: int | None = None
    approved_part: Part | None = Field(None, description="If only some lines were approved.")
    decided_by: str | None = None
    decided_at: AwareDatetime | None = None
    note: str = ""
    payout_status: PayoutStatus | None = None
    payout_detail: str = ""
    payout_minor: int | None = Field(None, description="Less than was approved, if less came back.")
    replaces: UUID | None = None
    replaced_by: UUID | None = None
    what_changed: str = ""
    """Why it was superseded, or else why it replaces another."""

    @classmethod
    def from_request(cls, event: ApprovalRequested, traceparent: str) -> Self:
        return cls.model_validate(
            dict(event)
            | {
                "id": event.approval_id,
                "requested_at": event.occurred_at,
                "traceparent": traceparent,
            }
        )

    def refusal_for(self, reviewer: Reviewer) -> Refusal | None:
        """Why this person cannot decide it now, if they cannot."""
        if not reviewer.role.covers(self.required_role):
            return Refusal(Cause.ROLE_TOO_LOW, f"This request needs a {self.required_role}.")
        if self.needs_second_person and reviewer.name == self.requested_by:
            return Refusal(Cause.ROLE_TOO_LOW, "You started this, so someone else must decide it.")
        if self.status is ApprovalStatus.SUPERSEDED:
            return Refusal(Cause.ALREADY_SETTLED, f"This was superseded. {self.what_changed}")
        if self.status is not ApprovalStatus.PENDING:
            by = f" by {self.decided_by}" if self.decided_by else ""
            return Refusal(Cause.ALREADY_SETTLED, f"This request was already {self.status}{by}.")
        return None

    def refusal_to_assign(self, to: Reviewer | None) -> Refusal | None:
        if self.status is not ApprovalStatus.PENDING:
            return Refusal(Cause.ALREADY_SETTLED, f"This request was already {self.status}.")
        if to and self.refusal_for(to):
            needed = "second person" if to.role.covers(self.required_role) else self.required_role
            return Refusal(
                Cause.NOT_ALLOWED, f"{to.name} may not decide this: it needs a {needed}."
            )
        return None

    def decide(
        self, reviewer: Reviewer, decision: Decision, part: Part | None, at: datetime
    ) -> Self | Refusal:
        """`part` is what the decision's `lines` come to."""
        if refusal := self.refusal_for(reviewer):
            return refusal
        decided = {"decided_by": reviewer.name, "decided_at": at, "note": decision.note or ""}
        if decision.action == "reject":
            if decision.names_an_amount or decision.lines:
                return Refusal(Cause.NOT_ALLOWED, "A rejection takes no amount and no lines.")
            return self.model_copy(update={"status": ApprovalStatus.REJECTED, **decided})
        is_whole = part is None or part.terms == self.terms
        approved = self.model_copy(update={"approved_part": None if is_whole else part, **decided})
        amount = decision.amount_for(approved.in_part())
        if isinstance(amount, Refusal):
            return amount
        return approved.model_copy(
            update={"status": ApprovalStatus.APPROVED, "approved_minor": amount}
        )

    def in_part(self) -> Self:
        """With only the lines that were approved."""
        return self.model_copy(update=dict(self.approved_part or {}))

    @property
    def left_out(self) -> tuple[LineTerms, ...]:
        rest = Counter(self.terms.units) - Counter(self.in_part().terms.units)
        lines = {line.line_id: line for line in self.terms.lines}
        return tuple(lines[id].model_copy(update={"quantity": n}) for id, n in rest.items())

    def closed_undecided(self, status: ApprovalStatus, at: datetime) -> Self:
        return self.model_copy(update={"status": status, "decided_at": at})

    def superseded(self, event: ApprovalSuperseded) -> Self:
        """An approval that was given stays on record, though it pays nothing."""
        return self.model_copy(
            update={
                "status": ApprovalStatus.SUPERSEDED,
                "decided_at": self.decided_at or event.occurred_at,
                "replaced_by": event.replaced_by,
                "what_changed": event.what_changed,
            }
        )

    def news(self, customer_message: str = "") -> ApprovalDecided:
        told = {"id": derived_id(self.id, "decided"), "customer_message": customer_message}
        return ApprovalDecided.model_validate(
            dict(self.in_part()) | {"approval_id": self.id, "left_out": self.left_out} | told
        )

    def command(self, controls_revision: int) -> Execute | None:
        """Unsigned, and only for what a person has approved."""
        if self.approved_minor is None or self.decided_by is None:
            return None
        return (RefundExecute if self.is_refund else ActionExecute)(
            approval_id=self.id,
            conversation_id=self.conversation_id,
            currency=self.currency,
            amount_minor=self.approved_minor,
            policy_version=self.policy_version,
            reviewer=self.decided_by,
            controls_revision=controls_revision,
            request_traceparent=self.traceparent,
            **dict(self.in_part().as_request()),
        )
