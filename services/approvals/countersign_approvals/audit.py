"""Who did what, when and why. Postgres refuses any change to a row once it is written."""

from typing import Any

from pydantic import AwareDatetime
from sqlalchemy import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.tables import audit_log
from countersign_contracts.base import Frozen, now


class AuditEntry(Frozen):
    position: int
    at: AwareDatetime
    actor: str
    action: str
    subject: str
    details: dict[str, Any]
    reason: str


async def record(
    db: AsyncConnection, actor: str, action: str, subject: object, reason: str = "", **details: Any
) -> None:
    entry = {"actor": actor, "action": action, "subject": str(subject), "reason": reason}
    await db.execute(insert(audit_log).values(at=now(), details=details, **entry))
