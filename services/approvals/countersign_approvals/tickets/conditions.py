"""Closes a ticket once the condition that it is about has ended.

The ticket and the news of its end travel apart. So the latest state of each subject is kept, and
whichever comes second does the closing.
"""

from sqlalchemy import Text, exists, literal_column, select
from sqlalchemy.dialects.postgresql import insert

from countersign_approvals.tables import audit_log, conditions, tickets
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import QUOTING, Ticket, TicketStatus
from countersign_approvals.unit_of_work import CLOCK, Work
from countersign_contracts.team import AttentionRequested, Condition, ConditionChanged


async def open_ticket(event: AttentionRequested, work: Work) -> None:
    if event.condition is None:
        return await ticketing.open_for_task(event, work)
    await _remember(work, event.condition, "")
    # Each replica that meets an outage reports it.
    if all(ticket.note != event.note for ticket in await _open_about(work, event.condition)):
        await ticketing.open_for_task(event, work)
    return await _close_ended(work, event.condition)


async def note_change(event: ConditionChanged, work: Work) -> None:
    await _remember(work, event.condition, event.note)
    await _close_ended(work, event.condition)


async def _remember(work: Work, condition: Condition, note: str) -> None:
    """Locks the subject's row, even if it holds later news already."""
    news = condition.model_dump() | {"note": note}
    is_later = conditions.c.revision < condition.revision
    await work.db.execute(
        insert(conditions)
        .values(news)
        .on_conflict_do_update(index_elements=["subject"], set_=news, where=is_later)
    )


async def _open_about(work: Work, condition: Condition) -> list[Ticket]:
    # Written out, since a prepared query whose key is a parameter cannot use the index.
    subject = tickets.c.condition.op("->>", return_type=Text)(literal_column("'subject'"))
    query = select(tickets).filter_by(status=TicketStatus.OPEN).where(subject == condition.subject)
    return [Ticket.model_validate(row) for row in (await work.db.execute(query)).mappings()]


async def _close_ended(work: Work, about: Condition) -> None:
    if not (waiting := await _open_about(work, about)):
        return
    # All before the first audit entry. A person may act meanwhile, so they are then read again.
    for ticket in waiting:
        await ticketing.lock(work.db, ticket.conversation_id or ticket.id)
    known = select(conditions).where(conditions.c.subject == about.subject)
    latest = (await work.db.execute(known)).one()
    for ticket in await _open_about(work, about):
        if ticket.condition and ticket.condition.has_ended(latest.state, latest.revision):
            await _end(work, ticket, f"Since then: {latest.note or 'It has moved on.'}")


async def _end(work: Work, ticket: Ticket, news: str) -> None:
    entry = audit_log.c
    replied = exists().where(entry.subject == str(ticket.id), entry.action == "ticket.replied")
    is_talking = QUOTING in ticket.note or await work.db.scalar(select(replied))
    told = ticket.model_copy(update={"note": f"{ticket.note}\n\n{news}", "condition": None})
    await ticketing.note_ending(work, told, resolve=not is_talking)
    if not is_talking:
        await work.record(CLOCK, "ticket.resolved", ticket.id, news)
