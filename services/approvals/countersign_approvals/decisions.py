"""Opens approvals, records decisions on them, and follows their payouts."""

from uuid import UUID

from sqlalchemy import bindparam, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals import controls, desk
from countersign_approvals.approval import Approval, Decision
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.reviewers import Reviewer
from countersign_approvals.signing import Signer
from countersign_approvals.tables import approvals
from countersign_approvals.work import CLOCK, Work
from countersign_contracts.base import now
from countersign_contracts.conversation import AttentionRequested, Priority
from countersign_contracts.money import format_money
from countersign_contracts.refunds import (
    ApprovalRequested,
    ApprovalStatus,
    RefundSettled,
    WithdrawalRequested,
)
from countersign_runtime.failures import NotYet
from countersign_runtime.store.direct import as_sql
from countersign_runtime.trace_links import link_back
from countersign_runtime.tracing import current_context

REFUNDS_SERVICE = "service:refunds"
CUSTOMER = "chat:customer"

_FIND = select(approvals).where(approvals.c.id == bindparam("id"))
_LOCK = as_sql(_FIND.with_for_update())
_NOTE_PAYOUT = as_sql(
    update(approvals)
    .where(approvals.c.id == bindparam("approval"))
    .where(approvals.c.payout_revision < bindparam("revision"))
    .values(
        payout_status=bindparam("payout"),
        payout_detail=bindparam("detail"),
        payout_revision=bindparam("revision"),
    )
)
_UNKNOWN = Refusal(Cause.NOT_FOUND, "There is no approval with that id.")


async def find(db: AsyncConnection, id: UUID) -> Approval | Refusal:
    row = (await db.execute(_FIND, {"id": id})).mappings().first()
    return Approval.model_validate(row) if row else _UNKNOWN


async def _lock(work: Work, id: UUID) -> Approval | Refusal:
    rows = await work.db.rows(_LOCK, {"id": id})
    return Approval.model_validate(rows[0]) if rows else _UNKNOWN


async def open_approval(event: ApprovalRequested, work: Work) -> None:
    approval = Approval.from_request(event, current_context().get("traceparent", ""))
    opening = insert(approvals).values(approval.model_dump()).on_conflict_do_nothing()
    if await work.db.scalar(opening.returning(approvals.c.id)):
        await work.alert(
            "refunds", approval.id, f"{_described(approval)} waits for a {approval.required_role}"
        )
        await _audit(work, REFUNDS_SERVICE, "approval.requested", approval, approval.rule)


async def decide(
    work: Work, signer: Signer, id: UUID, reviewer: Reviewer, decision: Decision
) -> Approval | Refusal:
    """The decision, its audit entry and its signed command commit together."""
    pending = await _lock(work, id)
    if isinstance(pending, Refusal):
        return pending
    link_back(pending.traceparent)
    approval = pending.decide(reviewer, decision, now())
    if isinstance(approval, Refusal):
        return approval
    # Held steady, so that it includes every pause that the audit log shows first.
    if command := approval.command(await controls.steady_revision(work)):
        work.emit(signer.sign(command))
    await _close(work, approval, reviewer.name, decision.customer_message or "")
    return approval


async def withdraw(event: WithdrawalRequested, work: Work) -> None:
    """Takes the same row lock as a decision, so exactly one of the two wins."""
    approval = await _lock(work, event.approval_id)
    if isinstance(approval, Refusal):
        raise NotYet("the request that is being withdrawn has not arrived")
    if approval.status is ApprovalStatus.PENDING:
        approval = approval.closed_undecided(ApprovalStatus.WITHDRAWN, now())
        await _close(work, approval, CUSTOMER)
    work.emit(event.turn.answered(approval.reply_to_withdrawal()))


async def expire(work: Work, id: UUID) -> None:
    """Never approves. The wait may have cost the customer their eligibility, so a ticket opens."""
    approval = await _lock(work, id)
    if isinstance(approval, Refusal) or approval.status is not ApprovalStatus.PENDING:
        return
    task = AttentionRequested(
        conversation_id=approval.conversation_id,
        customer_email=approval.customer_email,
        reason="approval_expired",
        priority=Priority.P2,
        note=f"{_described(approval)} expired undecided. The customer has been told.",
    )
    await desk.open_for_task(task, work)
    await _close(work, approval.closed_undecided(ApprovalStatus.EXPIRED, now()), CLOCK)


async def note_payout(event: RefundSettled, work: Work) -> None:
    payout = {"payout": event.status.value, "detail": event.detail, "revision": event.revision}
    await work.db.rows(_NOTE_PAYOUT, {"approval": event.approval_id, **payout})
    await work.record(
        REFUNDS_SERVICE,
        f"payout.{event.status}",
        event.approval_id,
        event.detail,
        **event.model_dump(include={"order_id", "currency", "amount_minor"}),
    )


def _described(approval: Approval) -> str:
    amount = format_money(approval.amount_minor, approval.currency)
    return f"A refund of {amount} for {approval.order_id}"


async def _close(work: Work, approval: Approval, actor: str, customer_message: str = "") -> None:
    await _audit(work, actor, f"approval.{approval.status}", approval, approval.note)
    outcome = {"id", "status", "approved_minor", "decided_by", "decided_at", "note"}
    await work.db.later("update", approvals, approval.model_dump(include=outcome))
    work.emit(approval.news(customer_message))


async def _audit(work: Work, actor: str, action: str, approval: Approval, why: str) -> None:
    terms = {"order_id", "currency", "amount_minor", "approved_minor", "policy_version"}
    details = approval.model_dump(include=terms, exclude_none=True)
    await work.record(actor, action, approval.id, why, **details)
