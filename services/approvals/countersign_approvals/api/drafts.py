from typing import Annotated

from fastapi import APIRouter, Depends

from countersign_approvals import tables
from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.api.tickets import Written
from countersign_approvals.drafts import reviewing
from countersign_approvals.drafts.draft import DraftDecision, DraftReview, DraftStatus
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict
from countersign_contracts.conversation import Source
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer


class Rewording(Strict):
    text: Written


def draft_routes(store: Store, retriever: Peer) -> APIRouter:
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

    async def closest_to(text: str, draft: DraftReview) -> list[Source]:
        """While the retriever is down, an edit can still go out, citing only the draft's own."""
        if not draft.is_changed_by(text):
            return []
        try:
            passages = await retriever.ask("/passages", {"text": text.strip()})
        except NotYet:
            return []
        return [Source.model_validate(passage) for passage in passages]

    @router.post("/{id}/sources")
    async def sources_of_edit(id: str, edit: Rewording, reviewer: SignedIn) -> list[Source]:
        """What sending this text would cite. It changes nothing."""
        draft = await read_draft(id, reviewer)
        return list(draft.sources_of(edit.text, await closest_to(edit.text, draft)))

    @router.post("/{id}/decision")
    async def decide(id: str, decision: DraftDecision, reviewer: SignedIn) -> DraftReview:
        """Sends it, as it is or edited. Rejecting it opens a ticket."""
        draft = await read_draft(id, reviewer)
        cites = decision.action != "reject" and not decision.no_sources
        passages = await closest_to(decision.text or "", draft) if cites else []
        async with store.transaction() as work:
            return accepted(await reviewing.decide(work, draft.id, reviewer, decision, passages))

    return router
