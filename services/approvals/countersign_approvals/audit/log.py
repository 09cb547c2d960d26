"""Who did what, when and why, as a chain in which any change shows.

Each entry's hash covers the one before it, and is keyed, so that someone with the database alone
cannot compute a new chain. A sealed head marks where the chain ends.
"""

import hmac
import json
from datetime import UTC
from typing import Any

from pydantic import AwareDatetime, SecretStr
from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.tables import audit_head, audit_log
from countersign_contracts.base import Frozen, now

_LOCK_HEAD = select(audit_head).with_for_update()


class AuditEntry(Frozen):
    position: int
    at: AwareDatetime
    actor: str
    action: str
    subject: str
    details: dict[str, Any]
    reason: str
    hash: str = ""


class Audit:
    def __init__(self, key: SecretStr) -> None:
        self._key = key.get_secret_value().encode()

    async def record(
        self,
        db: AsyncConnection,
        actor: str,
        action: str,
        subject: object,
        reason: str = "",
        **details: Any,
    ) -> None:
        """Holds the head's lock until the commit, so take every other lock first."""
        head = (await db.execute(_LOCK_HEAD)).one()
        entry = AuditEntry(
            position=head.position + 1,
            at=now(),
            actor=actor,
            action=action,
            subject=str(subject),
            details=details,
            reason=reason,
        )
        # From the seal, not the hash: a head that was wound back must not be sealed afresh.
        link = self.link(head.seal, entry)
        await db.execute(insert(audit_log), entry.model_dump() | {"hash": link})
        await db.execute(update(audit_head), {"position": entry.position, "seal": self.seal(link)})

    def link(self, previous_seal: str, entry: AuditEntry) -> str:
        fields = entry.model_dump(exclude={"hash"}) | {"at": entry.at.astimezone(UTC).isoformat()}
        return self._digest(json.dumps([previous_seal, fields], sort_keys=True))

    def seal(self, link: str) -> str:
        return self._digest(f"head {link}")

    def _digest(self, text: str) -> str:
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()
