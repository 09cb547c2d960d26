"""Opens approvals, and records what becomes of them."""

from uuid import UUID

from sqlalchemy import bindparam, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.decision import Decision, Part
from countersign_approvals.payouts import controls
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.signing import Signer
from countersign_approvals.staff.assignment import refusal_to_move
from countersign_approvals.staff.reviewers import Reviewer
from countersign_approvals.tables import approvals, notes
from countersign_approvals.tickets import ticketing
from countersign_approvals.unit_of_work import CLOCK, CUSTOMER, REFUNDS_SERVICE, Work
from countersign_contracts.base import derived_id, now
from countersign_contracts.conversation import Priority
from countersign_contracts.refunds import (
    ApprovalRequested,
    ApprovalStatus,
    ApprovalSuperseded,
    WithdrawalAnswered,
    WithdrawalRequested,
)
from countersign_contracts.requests import Reason
from countersign_contracts.team import AttentionRequested
from countersign_runtime.failures import NotYet
from countersign_runtime.telemetry.trace_links import link_back
from countersign_runtime.telemetry.tracing import current_context

_FIND = select(approvals).where(approvals.c.id == bindparam("id"))
_LOCK = _FIND.with_for_update()
_OUTCOME = {"status", "approved_minor", "decided_by", "decided_at", "note"}
_OUTCOME |= {"approved_part", "replaced_by", "what_changed"}
_UNKNOWN = Refusal(Cause.NOT_FOUND, "There is no approval with that id.")


async def find(db: AsyncConnection, id: UUID) -> Approval | Refusal:
    row = (await db.execute(_FIND, {"id": id})).mappings().first()
    return Approval.model_validate(row) if row else _UNKNOWN


async def _lock(work: Work, id: UUID) -> Approval | Refusal:
    row = (await work.db.execute(_LOCK, {"id": id})).mappings().first()
    return Approval.model_validate(row) if row else _UNKNOWN


async def open_approval(event: ApprovalRequested, work: Work) -> None:
    approval = Approval.from_request(event, current_context().get("traceparent", ""))
    opening = insert(approvals).values(approval.model_dump(mode="json")).on_conflict_do_nothing()
    if await work.db.scalar(opening.returning(approvals.c.id)):
        if approval.replaces:
            # Moved and not copied, so that an erasure that is under way misses none.
            earlier = notes.c.item_id == approval.replaces
            await work.db.execute(update(notes).where(earlier).values(item_id=approval.id))
        await work.alert(
            "refunds", approval.id, f"{_headline(approval)} waits for a {approval.required_role}"
        )
        by, why = approval.requested_by or REFUNDS_SERVICE, approval.request_note or approval.rule
        await _audit(work, by, "approval.requested", approval, why)


async def decide(
    work: Work,
    signer: Signer,
    id: UUID,
    reviewer: Reviewer,
    decision: Decision,
    part: Part | None = None,
) -> Approval | Refusal:
    """The decision, its audit entry and its signed command commit together."""
    pending = await _lock(work, id)
    if isinstance(pending, Refusal):
        return pending
    link_back(pending.traceparent)
    approval = pending.decide(reviewer, decision, part, now())
    if isinstance(approval, Refusal):
        return approval
    # Held steady, so that it includes every pause that the audit log shows first.
    if command := approval.command(await controls.steady_revision(work)):
        work.emit(signer.sign(command))
    await _close(work, approval, reviewer.name, decision.customer_message or "")
    return approval


async def assign(
    work: Work, id: UUID, by: Reviewer, to: Reviewer | None, take_from: str | None
) -> Approval | Refusal:
    approval = await _lock(work, id)
    if isinstance(approval, Refusal):
        return approval
    had, name = approval.assigned_to, to.name if to else None
    if refusal := approval.refusal_to_assign(to) or refusal_to_move(
        had, to=name, by=by.name, take_from=take_from
    ):
        return refusal
    if name != had:
        await work.db.execute(update(approvals).where(approvals.c.id == id), {"assigned_to": name})
        action = "approval.assigned" if to else "approval.unassigned"
        await work.record(by.name, action, id, to=name, taken_from=had)
    return approval.model_copy(update={"assigned_to": name})


async def withdraw(event: WithdrawalRequested, work: Work) -> None:
    """Takes the same row lock as a decision, so exactly one of the two wins."""
    approval = await _lock(work, event.approval_id)
    if isinstance(approval, Refusal):
        raise NotYet("the request that is being withdrawn has not arrived")
    if approval.status is ApprovalStatus.PENDING:
        approval = approval.closed_undecided(ApprovalStatus.WITHDRAWN, now())
        await _close(work, approval, CUSTOMER)
    facts = approval.model_dump(include={"order_id", "status", "approved_minor"})
    asked = event.model_dump(include={"approval_id", "turn", "sequel"})
    work.emit(WithdrawalAnswered(id=derived_id(event.id, "answer"), **asked, **facts))


async def take_back(work: Work, id: UUID, reviewer: Reviewer) -> Approval | Refusal:
    """Whoever started a request can withdraw it, even one that they may not decide."""
    approval = await _lock(work, id)
    if isinstance(approval, Refusal):
        return approval
    if approval.requested_by != reviewer.name:
        return Refusal(Cause.ROLE_TOO_LOW, "Only whoever started a request can withdraw it.")
    if approval.status is not ApprovalStatus.PENDING:
        return Refusal(Cause.ALREADY_SETTLED, f"This request was already {approval.status}.")
    withdrawn = approval.closed_undecided(ApprovalStatus.WITHDRAWN, now())
    await _close(work, withdrawn, reviewer.name)
    return withdrawn


async def expire(work: Work, id: UUID) -> None:
    """Never approves. The wait may have cost the customer their eligibility, so a ticket opens."""
    approval = await _lock(work, id)
    if isinstance(approval, Refusal) or approval.status is not ApprovalStatus.PENDING:
        return
    is_told = approval.conversation_id and approval.reason is not Reason.GOODWILL
    told = "The customer has been told." if is_told else "The customer has not been told."
    task = AttentionRequested(
        conversation_id=approval.conversation_id,
        customer_email=approval.customer_email,
        reason="approval_expired",
        priority=Priority.P2,
        note=f"The {approval.described} expired undecided. {told}",
    )
    await ticketing.open_for_task(task, work)
    await _close(work, approval.closed_undecided(ApprovalStatus.EXPIRED, now()), CLOCK)


async def supersede(event: ApprovalSuperseded, work: Work) -> None:
    approval = await _lock(work, event.approval_id)
    if isinstance(approval, Refusal):
        raise NotYet("the request that is superseded has not arrived")
    if approval.status in (ApprovalStatus.PENDING, ApprovalStatus.APPROVED):
        await _save(work, approval.superseded(event), REFUNDS_SERVICE, event.what_changed)


def _headline(approval: Approval) -> str:
    """An alert never quotes the customer, and a summary may hold their address."""
    if approval.is_refund:
        return f"A {approval.described}"
    return f"A request ({approval.kind.replace('_', ' ')}) for {approval.order_id}"


async def _close(work: Work, approval: Approval, actor: str, customer_message: str = "") -> None:
    await _save(work, approval, actor, approval.note)
    work.emit(approval.news(customer_message))


async def _save(work: Work, approval: Approval, actor: str, why: str) -> None:
    await work.db.execute(
        update(approvals).where(approvals.c.id == approval.id),
        approval.model_dump(mode="json", include=_OUTCOME),
    )
    await _audit(work, actor, f"approval.{approval.status}", approval, why)


async def _audit(work: Work, actor: str, action: str, approval: Approval, why: str) -> None:
    terms = {"order_id", "currency", "amount_minor", "approved_minor", "policy_version"}
    details = approval.model_dump(include=terms | {"kind"}, exclude_none=True)
    details["terms"] = approval.in_part().terms.model_dump(mode="json")
    await work.record(actor, action, approval.id, why, grounds=approval.reason, **details)
