from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from pydantic import ValidationError

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging
from countersign_approvals.audit import export, verification
from countersign_approvals.audit.filters import AuditFilter
from countersign_approvals.audit.log import AuditEntry
from countersign_approvals.audit.verification import Payout, Verdict
from countersign_approvals.unit_of_work import Store


def _filter(
    actor: str = "",
    subject: str = "",
    action: str = "",
    since: str = "",
    until: str = "",
    time_zone: str = "",
) -> AuditFilter:
    """FastAPI takes a model from the query only if the route has no other parameter there."""
    given = {"actor": actor, "subject": subject, "action": action, "time_zone": time_zone}
    try:
        return AuditFilter.model_validate(given | {"since": since, "until": until})
    except ValidationError as error:
        mistakes = [each | {"loc": ("query", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(mistakes) from None


Filter = Annotated[AuditFilter, Depends(_filter)]


def audit_routes(store: Store) -> APIRouter:
    router = APIRouter(tags=["audit"])

    @router.get("/v1/audit")
    async def list_entries(
        _: SignedIn, paging: Annotated[Paging, Depends()], wanted: Filter
    ) -> Page[AuditEntry]:
        """`subject` is an item's or an order's id, or a name. `since` and `until` are days."""
        return await _page(store, paging, wanted)

    @router.get("/v1/audit.csv", response_class=StreamingResponse)
    async def download_csv(_: SignedIn, wanted: Filter) -> StreamingResponse:
        async def csv() -> AsyncIterator[str]:
            yield export.HEADER
            cursor: str | None = ""
            while cursor is not None:
                page = await _page(store, Paging(cursor, limit=500), wanted)
                yield export.rows(page.model_dump(mode="json")["items"])
                cursor = page.next

        download = {"Content-Disposition": 'attachment; filename="audit.csv"'}
        return StreamingResponse(csv(), media_type="text/csv", headers=download)

    return router


def operator_audit_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/audit")

    @router.get("")
    async def list_entries(paging: Annotated[Paging, Depends()]) -> Page[AuditEntry]:
        return await _page(store, paging, AuditFilter())

    @router.post("/check-log")
    async def check_log() -> Verdict:
        async with store.transaction() as work:
            return await verification.check_log(work.db, store.audit)

    @router.post("/check-payouts")
    async def check_payouts(payouts: list[Payout]) -> list[str]:
        async with store.reading() as db:
            return await verification.check_payouts(db, payouts)

    return router


async def _page(store: Store, paging: Paging, wanted: AuditFilter) -> Page[AuditEntry]:
    async with store.reading() as db:
        return await paging.page(db, wanted.entries(), AuditEntry)
