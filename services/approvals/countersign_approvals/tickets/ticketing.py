"""Opens tickets, and carries out what people do with them."""

from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.refusals import Cause, Refusal
from countersign_approvals.staff.assignment import refusal_to_move
from countersign_approvals.staff.reviewers import Reviewer
from countersign_approvals.tables import hold_revisions, tickets
from countersign_approvals.tickets.ticket import Ticket, TicketStatus
from countersign_approvals.unit_of_work import Work
from countersign_contracts.base import now
from countersign_contracts.team import (
    AttentionRequested,
    HandoffRequested,
    HoldChanged,
    PersonReplied,
)


async def find(db: AsyncConnection, id: UUID) -> Ticket | Refusal:
    row = (await db.execute(select(tickets).where(tickets.c.id == id))).mappings().first()
    if row is None:
        return Refusal(Cause.NOT_FOUND, "There is no ticket with that id.")
    return Ticket.model_validate(row)


async def open_for_handoff(event: HandoffRequested, work: Work) -> None:
    await lock(work.db, event.conversation_id)
    earlier = await _of_conversation(work.db, event.conversation_id)
    if ticket := next((ticket for ticket in earlier if ticket.takes(event)), None):
        await _save(work.db, ticket.joined_by(event))
    else:
        await _add(work, Ticket.for_handoff(event))
    if event.handoff.silences_agent:
        await _report_hold(work, event.conversation_id)


async def open_for_task(event: AttentionRequested, work: Work) -> None:
    await _add(work, Ticket.for_task(event))


async def assign(
    work: Work, id: UUID, by: Reviewer, to: Reviewer | None, take_from: str | None
) -> Ticket | Refusal:
    """To take a ticket is to assign it to oneself. The agent stays silent if it is unassigned."""
    ticket = await _lock_open(work.db, id)
    if isinstance(ticket, Refusal):
        return ticket
    had, name = ticket.taken_by, to.name if to else None
    if refusal := refusal_to_move(had, to=name, by=by.name, take_from=take_from):
        return refusal
    if name == had:
        return ticket
    changed = await _change(work, ticket, taken_by=name, silences_agent=True)
    action = "taken" if name == by.name else "assigned" if to else "unassigned"
    await work.record(by.name, f"ticket.{action}", id, to=name, taken_from=had)
    return changed


async def reply(work: Work, id: UUID, reviewer: Reviewer, text: str) -> Ticket | Refusal:
    ticket = await _lock_open(work.db, id)
    if isinstance(ticket, Refusal):
        return ticket
    if ticket.conversation_id is None:
        return Refusal(Cause.NOT_ALLOWED, "This ticket has no conversation to reply in.")
    written = PersonReplied(conversation_id=ticket.conversation_id, author=reviewer.name, text=text)
    await work.send_reply(written, ticket.customer_email)
    taken_by = ticket.taken_by or reviewer.name
    changed = await _change(work, ticket, taken_by=taken_by, silences_agent=True)
    await work.record(reviewer.name, "ticket.replied", id)
    return changed


async def resolve(work: Work, id: UUID, reviewer: Reviewer) -> Ticket | Refusal:
    ticket = await _lock_open(work.db, id)
    if isinstance(ticket, Refusal):
        return ticket
    resolved = {"status": TicketStatus.RESOLVED, "resolved_by": reviewer.name, "resolved_at": now()}
    changed = await _change(work, ticket, **resolved)
    await work.record(reviewer.name, "ticket.resolved", id)
    return changed


async def note_ending(work: Work, ticket: Ticket, *, resolve: bool) -> None:
    """For a ticket whose condition has ended. The caller holds its lock."""
    resolved = {"status": TicketStatus.RESOLVED, "resolved_at": now()}
    await _save(work.db, ticket.model_copy(update=resolved) if resolve else ticket)
    if resolve and ticket.conversation_id and ticket.silences_agent:
        await _report_hold(work, ticket.conversation_id)


async def _change(work: Work, ticket: Ticket, **changes: object) -> Ticket:
    changed = ticket.model_copy(update=changes)
    await _save(work.db, changed)
    if changed.conversation_id and changed.silences_agent:
        await _report_hold(work, changed.conversation_id)
    return changed


async def _report_hold(work: Work, conversation_id: UUID) -> None:
    held = any(
        ticket.silences_agent and ticket.status is TicketStatus.OPEN
        for ticket in await _of_conversation(work.db, conversation_id)
    )
    revision = (await work.db.execute(select(hold_revisions.next_value()))).scalar_one()
    work.emit(HoldChanged(conversation_id=conversation_id, held=held, revision=revision))


async def _lock_open(db: AsyncConnection, id: UUID) -> Ticket | Refusal:
    conversation_id = await db.scalar(select(tickets.c.conversation_id).where(tickets.c.id == id))
    await lock(db, conversation_id or id)
    ticket = await find(db, id)
    if isinstance(ticket, Ticket) and ticket.status is TicketStatus.RESOLVED:
        by = ticket.resolved_by or "itself, as its cause has ended"
        return Refusal(Cause.ALREADY_SETTLED, f"This ticket has been resolved by {by}.")
    return ticket


async def lock(db: AsyncConnection, conversation_id: UUID) -> None:
    """One lock for all of a conversation's tickets, including those not yet opened."""
    await db.execute(select(func.pg_advisory_xact_lock(conversation_id.int >> 65)))


async def _of_conversation(db: AsyncConnection, conversation_id: UUID) -> list[Ticket]:
    """Open ones first, then the newest."""
    query = select(tickets).where(tickets.c.conversation_id == conversation_id)
    rows = await db.execute(query.order_by(tickets.c.status, tickets.c.position.desc()))
    return [Ticket.model_validate(row) for row in rows.mappings()]


async def _add(work: Work, ticket: Ticket) -> None:
    await work.db.execute(insert(tickets).values(ticket.model_dump()).on_conflict_do_nothing())
    headline = f"A {ticket.priority} ticket is open ({ticket.reason.replace('_', ' ')})"
    await work.alert("tickets", ticket.id, headline)


async def _save(db: AsyncConnection, ticket: Ticket) -> None:
    await db.execute(update(tickets).where(tickets.c.id == ticket.id).values(ticket.model_dump()))
