from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field, field_validator

from countersign_approvals.api.access import SignedIn
from countersign_approvals.approvals.batches import MOST_AT_ONCE, Seen, approve_as_seen
from countersign_approvals.refusals import Refusal
from countersign_approvals.signing import Signer
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict, Text


class Batch(Strict):
    requests: list[Seen] = Field(min_length=1, max_length=MOST_AT_ONCE)
    note: Text | None = Field(None, max_length=2000, description="For each one's audit entry.")

    @field_validator("requests")
    @classmethod
    def _each_once(cls, requests: list[Seen]) -> list[Seen]:
        if len({request.id for request in requests}) < len(requests):
            raise ValueError("lists a request twice")
        return requests


class NotApproved(BaseModel):
    id: UUID
    detail: str


class BatchResult(BaseModel):
    approved: list[UUID] = []
    not_approved: list[NotApproved] = []


def batch_routes(store: Store, signer: Signer) -> APIRouter:
    router = APIRouter(prefix="/v1/approvals", tags=["approvals"])

    @router.post("/batch")
    async def approve_several(batch: Batch, reviewer: SignedIn) -> BatchResult:
        """Approves each in full, in its own transaction. One that is refused stops no other."""
        result = BatchResult()
        for seen in batch.requests:
            outcome = await approve_as_seen(store, signer, seen, reviewer, batch.note)
            if isinstance(outcome, Refusal):
                result.not_approved.append(NotApproved(id=seen.id, detail=outcome.detail))
            else:
                result.approved.append(seen.id)
        return result

    return router
