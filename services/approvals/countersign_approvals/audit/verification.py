"""Checks that the audit log is whole, and that decisions and payouts agree with it."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Text, and_, cast, exists, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.audit.log import Audit, AuditEntry
from countersign_approvals.tables import approvals, audit_head, audit_log
from countersign_contracts.base import Frozen
from countersign_contracts.refunds import ApprovalStatus

REPORTED = 20


class Verdict(Frozen):
    entries: int
    last_hash: str
    problems: list[str]


class Payout(Frozen):
    approval_id: UUID
    order_id: str
    currency: str
    approved_minor: int


async def check_log(db: AsyncConnection, audit: Audit) -> Verdict:
    """`db` is a transaction that has done nothing yet."""
    await db.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    problems, position, seal, last_hash = [], 0, "", ""
    query = select(audit_log).order_by(audit_log.c.position)
    async with db.stream(query) as rows:
        async for page in rows.mappings().partitions(500):
            for entry in map(AuditEntry.model_validate, page):
                if entry.position != position + 1:
                    problems.append(f"Entries are missing between {position} and {entry.position}.")
                elif entry.hash != audit.link(seal, entry):
                    problems.append(f"Entry {entry.position} was changed or inserted.")
                position, seal, last_hash = entry.position, audit.seal(entry.hash), entry.hash
    heads = (await db.execute(select(audit_head.c.position, audit_head.c.seal))).all()
    if heads != [(position, seal)]:
        problems.append(f"The log ends at entry {position}, which is not where it was sealed.")
    problems += [f"Approval {id} differs from the log." for id in await _unlogged_decisions(db)]
    return Verdict(entries=position, last_hash=last_hash, problems=problems[:REPORTED])


async def check_payouts(db: AsyncConnection, payouts: Sequence[Payout]) -> list[str]:
    rows = await db.execute(
        select(audit_log.c.subject, audit_log.c.details).where(
            audit_log.c.action == f"approval.{ApprovalStatus.APPROVED}",
            audit_log.c.subject.in_([str(payout.approval_id) for payout in payouts]),
        )
    )
    decided = {
        (id, terms.get("order_id"), terms.get("currency"), terms.get("approved_minor"))
        for id, terms in rows
    }
    return [
        f"The payout {paid.approval_id} on {paid.order_id} has no decision for that amount."
        for paid in payouts
        if (str(paid.approval_id), paid.order_id, paid.currency, paid.approved_minor) not in decided
    ]


async def _unlogged_decisions(db: AsyncConnection) -> Sequence[UUID]:
    logged_amount = audit_log.c.details["approved_minor"].astext
    decision = func.replace(approvals.c.status, ApprovalStatus.SUPERSEDED, ApprovalStatus.APPROVED)
    logged = and_(
        audit_log.c.subject == cast(approvals.c.id, Text),
        audit_log.c.action == "approval." + decision,
        audit_log.c.actor == approvals.c.decided_by,
        logged_amount.is_not_distinct_from(cast(approvals.c.approved_minor, Text)),
    )
    query = select(approvals.c.id).where(
        approvals.c.decided_by.is_not(None), ~exists().where(logged)
    )
    return (await db.scalars(query.limit(REPORTED))).all()
