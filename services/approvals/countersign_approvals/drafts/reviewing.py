"""Opens drafts, and sends them or turns them into tickets."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.drafts.draft import DraftDecision, DraftReview, DraftStatus
from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff.reviewers import Reviewer
from countersign_approvals.tables import drafts
from countersign_approvals.tickets import ticketing
from countersign_approvals.unit_of_work import CLOCK, Work
from countersign_contracts.base import now
from countersign_contracts.conversation import Customer, Handoff, Outcome, Source
from countersign_contracts.language import N_
from countersign_contracts.team import DraftProposed, HandoffRequested, PersonReplied

A_PERSON_WILL_ANSWER = N_("A member of our team will answer your question personally, here.")
_OUTCOME = {"status", "sent_text", "decided_by", "decided_at"}
_OUTCOME |= {"sources", "faithfulness", "failed_checks", "original"}


async def find(db: AsyncConnection, id: UUID, *, lock: bool = False) -> DraftReview | Refusal:
    query = select(drafts).where(drafts.c.id == id)
    row = (await db.execute(query.with_for_update() if lock else query)).mappings().first()
    if row is None:
        return Refusal(Cause.NOT_FOUND, "There is no draft with that id.")
    return DraftReview.model_validate(row)


async def open_draft(event: DraftProposed, work: Work) -> None:
    draft = DraftReview.from_proposal(event)
    await work.db.execute(insert(drafts).values(draft.model_dump()).on_conflict_do_nothing())
    await work.alert("drafts", draft.id, "A drafted answer waits for review")


async def decide(
    work: Work, id: UUID, reviewer: Reviewer, decision: DraftDecision, passages: Sequence[Source]
) -> DraftReview | Refusal:
    pending = await find(work.db, id, lock=True)
    if isinstance(pending, Refusal):
        return pending
    draft = pending.decide(reviewer.name, decision, passages, now())
    if isinstance(draft, DraftReview):
        await _close(work, draft, reviewer.name, decision.note or "")
    return draft


async def expire(work: Work, id: UUID) -> None:
    draft = await find(work.db, id, lock=True)
    if isinstance(draft, DraftReview) and draft.status is DraftStatus.PENDING:
        expired = draft.model_copy(update={"status": DraftStatus.EXPIRED, "decided_at": now()})
        await _close(work, expired, CLOCK, "")


async def _close(work: Work, draft: DraftReview, actor: str, note: str) -> None:
    outcome = draft.model_dump(include=_OUTCOME)
    await work.db.execute(update(drafts).where(drafts.c.id == draft.id).values(outcome))
    talk = draft.conversation_id
    if draft.sent_text:
        answer = PersonReplied(
            conversation_id=talk,
            author=actor,
            text=draft.sent_text,
            citations=draft.citations,
            outcome=Outcome.ANSWERED,
        )
        await work.send_reply(answer, draft.customer_email)
    else:
        await ticketing.open_for_handoff(_handoff(draft, note), work)
        notice = A_PERSON_WILL_ANSWER
        work.emit(
            PersonReplied(conversation_id=talk, author=actor, text=notice, outcome=Outcome.HANDOFF)
        )
    await work.record(actor, f"draft.{draft.status}", draft.id, note)


def _handoff(draft: DraftReview, note: str) -> HandoffRequested:
    return HandoffRequested(
        conversation_id=draft.conversation_id,
        turn_id=draft.turn_id,
        customer=Customer(email=draft.customer_email),
        message=draft.question,
        handoff=Handoff(
            reason=f"draft_{draft.status}", detail=note, closest_articles=draft.citations
        ),
    )
