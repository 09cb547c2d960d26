from typing import Annotated

from fastapi import APIRouter, Depends

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging
from countersign_approvals.audit import AuditEntry
from countersign_approvals.tables import audit_log
from countersign_contracts.base import Text
from countersign_runtime.store.database import Database


def audit_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1/audit", tags=["audit"])

    @router.get("")
    async def list_entries(
        _: SignedIn, paging: Annotated[Paging, Depends()], subject: Text | None = None
    ) -> Page[AuditEntry]:
        """`subject` is the id of an approval or a ticket, or a reviewer's name."""
        async with database.reading() as db:
            return await paging.page(db, audit_log, AuditEntry, subject=subject)

    return router
