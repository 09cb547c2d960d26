from typing import Annotated, Any

from fastapi import APIRouter, Depends

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval, Decision
from countersign_approvals.signing import Signer
from countersign_approvals.tables import approvals
from countersign_approvals.unit_of_work import Store
from countersign_contracts.refunds import ApprovalStatus
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer


class ApprovalInContext(Approval):
    """These are null while the refunds service cannot be reached."""

    order: dict[str, Any] | None = None
    order_changes: list[str] | None = None
    manual_minor: int | None = None
    """The part that cannot go back to a card, and would become a task."""


def approval_routes(store: Store, signer: Signer, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1/approvals", tags=["approvals"])

    @router.get("")
    async def list_approvals(
        _: SignedIn,
        paging: Annotated[Paging, Depends()],
        conversation_id: str | None = None,
        status: ApprovalStatus | None = None,
    ) -> Page[Approval]:
        talk = known_id(conversation_id) if conversation_id else None
        async with store.reading() as db:
            return await paging.page(db, approvals, Approval, conversation_id=talk, status=status)

    @router.get("/{id}")
    async def read_approval(id: str, _: SignedIn) -> ApprovalInContext:
        async with store.reading() as db:
            approval = accepted(await decisions.find(db, known_id(id)))
        try:
            context = await refunds.ask("/approval-order", {"approval_id": str(approval.id)})
        except NotYet:
            context = {}
        return ApprovalInContext.model_validate(dict(approval) | context)

    @router.post("/{id}/decision")
    async def decide(id: str, decision: Decision, reviewer: SignedIn) -> Approval:
        """Approves the policy amount or less, or rejects. The first decision is final."""
        async with store.transaction() as work:
            return accepted(await decisions.decide(work, signer, known_id(id), reviewer, decision))

    return router
