from typing import Annotated

from fastapi import APIRouter, Depends

from countersign_approvals import tables
from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.drafts import reviewing
from countersign_approvals.drafts.draft import DraftDecision, DraftReview, DraftStatus
from countersign_approvals.unit_of_work import Store


def draft_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/drafts", tags=["drafts"])

    @router.get("")
    async def list_drafts(
        _: SignedIn,
        paging: Annotated[Paging, Depends()],
        conversation_id: str | None = None,
        status: DraftStatus | None = None,
    ) -> Page[DraftReview]:
        talk = known_id(conversation_id) if conversation_id else None
        async with store.reading() as db:
            return await paging.page(
                db, tables.drafts, DraftReview, conversation_id=talk, status=status
            )

    @router.get("/{id}")
    async def read_draft(id: str, _: SignedIn) -> DraftReview:
        async with store.reading() as db:
            return accepted(await reviewing.find(db, known_id(id)))

    @router.post("/{id}/decision")
    async def decide(id: str, decision: DraftDecision, reviewer: SignedIn) -> DraftReview:
        """Sends it, as it is or edited. Rejecting it opens a ticket."""
        async with store.transaction() as work:
            return accepted(await reviewing.decide(work, known_id(id), reviewer, decision))

    return router
