from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging
from countersign_approvals.audit import export, verification
from countersign_approvals.audit.log import AuditEntry
from countersign_approvals.audit.verification import Payout, Verdict
from countersign_approvals.tables import audit_log
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Text


def audit_routes(store: Store) -> APIRouter:
    router = APIRouter(tags=["audit"])

    @router.get("/v1/audit")
    async def list_entries(
        _: SignedIn, paging: Annotated[Paging, Depends()], subject: Text | None = None
    ) -> Page[AuditEntry]:
        """`subject` is the id of an approval or a ticket, or a reviewer's name."""
        return await _page(store, paging, subject)

    @router.get("/v1/audit.csv", response_class=StreamingResponse)
    async def download_csv(_: SignedIn) -> StreamingResponse:
        async def csv() -> AsyncIterator[str]:
            yield export.HEADER
            cursor: str | None = ""
            while cursor is not None:
                page = await _page(store, Paging(cursor, limit=500))
                yield export.rows(page.model_dump(mode="json")["items"])
                cursor = page.next

        download = {"Content-Disposition": 'attachment; filename="audit.csv"'}
        return StreamingResponse(csv(), media_type="text/csv", headers=download)

    return router


def operator_audit_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/audit")

    @router.get("")
    async def list_entries(paging: Annotated[Paging, Depends()]) -> Page[AuditEntry]:
        return await _page(store, paging)

    @router.post("/check-log")
    async def check_log() -> Verdict:
        async with store.transaction() as work:
            return await verification.check_log(work.db, store.audit)

    @router.post("/check-payouts")
    async def check_payouts(payouts: list[Payout]) -> list[str]:
        async with store.reading() as db:
            return await verification.check_payouts(db, payouts)

    return router


async def _page(store: Store, paging: Paging, subject: str | None = None) -> Page[AuditEntry]:
    async with store.reading() as db:
        return await paging.page(db, audit_log, AuditEntry, subject=subject)
