from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.decision import Decision, Part, SomeLines
from countersign_approvals.payouts import tracking
from countersign_approvals.payouts.tracking import Payout
from countersign_approvals.queue import notes
from countersign_approvals.queue.notes import Note
from countersign_approvals.signing import Signer
from countersign_approvals.tables import approvals
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict
from countersign_contracts.refunds import ApprovalStatus
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer


class ApprovalWithNotes(Approval):
    notes: list[Note]


class ApprovalInContext(ApprovalWithNotes):
    """These are null while the refunds service cannot be reached."""

    order: dict[str, Any] | None = None
    order_changes: list[str] | None = None
    manual_minor: int | None = None
    """The part that cannot go back to a card, so that the shop must send it."""


class Lines(Strict):
    lines: SomeLines | None = None


def approval_routes(store: Store, signer: Signer, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1/approvals", tags=["approvals"])

    @router.get("")
    async def list_approvals(
        _: SignedIn,
        paging: Annotated[Paging, Depends()],
        conversation_id: str | None = None,
        status: ApprovalStatus | None = None,
    ) -> Page[ApprovalWithNotes]:
        talk = known_id(conversation_id) if conversation_id else None
        async with store.reading() as db:
            page = await paging.page(db, approvals, Approval, conversation_id=talk, status=status)
            noted = await notes.on_items(db, [approval.id for approval in page.items])
        items = [ApprovalWithNotes(**dict(each), notes=noted[each.id]) for each in page.items]
        return Page(items=items, next=page.next)

    @router.get("/{id}")
    async def read_approval(id: str, _: SignedIn) -> ApprovalInContext:
        async with store.reading() as db:
            approval = accepted(await decisions.find(db, known_id(id)))
            noted = await notes.on_item(db, approval.id)
        try:
            context = await refunds.ask("/approval-order", {"approval_id": str(approval.id)})
        except NotYet:
            context = {}
        if approval.terms.lines:
            context.pop("terms", None)  # only an approval from format 1 lacks its own
        return ApprovalInContext.model_validate(dict(approval) | context | {"notes": noted})

    async def part_of(id: str, lines: SomeLines | None) -> Part | None:
        if lines is None:
            return None
        async with store.reading() as db:
            approval = accepted(await decisions.find(db, known_id(id)))
        chosen = [line.model_dump() for line in lines]
        quote = await refunds.ask("/some-lines", {"approval_id": str(approval.id), "lines": chosen})
        if quote["verdict"] != "allowed":
            raise HTTPException(422, quote["text"])
        return Part.model_validate(quote)

    @router.post("/{id}/decision")
    async def decide(id: str, decision: Decision, reviewer: SignedIn) -> Approval:
        """Approves it, some of its lines or a lower amount, or rejects it, for good."""
        part = await part_of(id, decision.lines)
        async with store.transaction() as work:
            return accepted(
                await decisions.decide(work, signer, known_id(id), reviewer, decision, part)
            )

    @router.post("/{id}/some-lines")
    async def some_lines(id: str, chosen: Lines, _: SignedIn) -> Part | None:
        """What approving or receiving only these would come to. It changes nothing."""
        return await part_of(id, chosen.lines)

    @router.post("/{id}/withdraw")
    async def withdraw(id: str, reviewer: SignedIn) -> Approval:
        """For the member of staff who started it."""
        async with store.transaction() as work:
            return accepted(await decisions.take_back(work, known_id(id), reviewer))

    @router.post("/{id}/received")
    async def received(id: str, reviewer: SignedIn, arrived: Lines | None = None) -> Payout:
        """Says that the goods have come back, all or only `lines`, which releases the payout."""
        part = await part_of(id, arrived.lines if arrived else None)
        async with store.transaction() as work:
            lines = part.terms.lines if part else ()
            return accepted(
                await tracking.mark_received(work, known_id(id), lines, by=reviewer.name)
            )

    return router
