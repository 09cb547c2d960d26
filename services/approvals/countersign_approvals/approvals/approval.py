"""An approval, and the rules for deciding one."""

from datetime import datetime
from typing import Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, Field

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff.reviewers import Reviewer
from countersign_contracts.base import Strict, Text, derived_id
from countersign_contracts.conversation import Focus, Outcome, Reply
from countersign_contracts.money import PositiveMinor, format_money, to_minor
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


class Decision(Strict):
    action: Literal["approve", "reject"]
    amount_minor: PositiveMinor | None = Field(None, description="To approve less than is owed.")
    amount_major: Text | None = Field(None, description='The same as people write it: "12.50".')
    note: Text | None = Field(None, max_length=2000, description="For staff and the audit log.")
    customer_message: Text | None = Field(
        None, max_length=2000, description="Added to the customer's notice."
    )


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
    traceparent: str
    """Of the turn that asked for it."""
    approved_minor: int | None = None
    decided_by: str | None = None
    decided_at: AwareDatetime | None = None
    note: str = ""
    payout_status: PayoutStatus | None = None
    payout_detail: str = ""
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

    def decide(self, reviewer: Reviewer, decision: Decision, at: datetime) -> Self | Refusal:
        if not reviewer.role.covers(self.required_role):
            return Refusal(Cause.ROLE_TOO_LOW, f"This request needs a {self.required_role}.")
        if self.status is ApprovalStatus.SUPERSEDED:
            return Refusal(
                Cause.ALREADY_SETTLED, f"This request is superseded. {self.what_changed}"
            )
        if self.status is not ApprovalStatus.PENDING:
            by = f" by {self.decided_by}" if self.decided_by else ""
            return Refusal(Cause.ALREADY_SETTLED, f"This request was already {self.status}{by}.")
        decided = {"decided_by": reviewer.name, "decided_at": at, "note": decision.note or ""}
        if decision.action == "reject":
            if decision.amount_minor is not None or decision.amount_major is not None:
                return Refusal(Cause.NOT_ALLOWED, "A rejection takes no amount.")
            return self.model_copy(update={"status": ApprovalStatus.REJECTED, **decided})
        amount = self._amount(decision)
        if isinstance(amount, Refusal):
            return amount
        return self.model_copy(
            update={"status": ApprovalStatus.APPROVED, "approved_minor": amount, **decided}
        )

    def _amount(self, decision: Decision) -> int | Refusal:
        amount = decision.amount_minor or self.amount_minor
        if not self.is_refund:
            lowered = decision.amount_minor or decision.amount_major
            return (
                Refusal(Cause.NOT_ALLOWED, "Only a refund can be lowered.") if lowered else amount
            )
        if decision.amount_major is not None:
            if decision.amount_minor:
                return Refusal(Cause.NOT_ALLOWED, "Give amount_minor or amount_major, not both.")
            try:
                amount = to_minor(decision.amount_major, self.currency)
            except ValueError as error:
                return Refusal(Cause.NOT_ALLOWED, f"{error}.")
        if not 0 < amount <= self.amount_minor:
            most = format_money(self.amount_minor, self.currency)
            return Refusal(
                Cause.NOT_ALLOWED, f"Approve more than zero, and at most the policy's {most}."
            )
        return amount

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

    def reply_to_withdrawal(self) -> Reply:
        outcome, unchanged = Outcome.REFUND_STATUS, f"{self.order_id} stays as it was."
        if self.status is ApprovalStatus.WITHDRAWN:
            outcome = Outcome.REFUND_WITHDRAWN
            text = f"I've withdrawn the {'refund ' if self.is_refund else ''}request. {unchanged}"
        elif self.status is ApprovalStatus.APPROVED:
            approved = self.model_copy(update={"amount_minor": self.approved_minor})
            text = (
                f"Our team has already approved the {approved.described}, so I can't withdraw it. "
                "Ask for a person if you need to."
            )
        else:
            text = f"That request is already closed, unpaid. {unchanged}"
        focus = Focus(order_ids=(self.order_id,))
        return Reply(outcome=outcome, text=text, focus=focus, approval_id=self.id)

    def news(self, customer_message: str = "") -> ApprovalDecided:
        told = {"id": derived_id(self.id, "decided"), "customer_message": customer_message}
        return ApprovalDecided.model_validate(dict(self) | {"approval_id": self.id} | told)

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
            **dict(self.as_request()),
        )
