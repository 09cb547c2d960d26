from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import AfterValidator, Field

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.queue import notes
from countersign_approvals.queue.notes import Note
from countersign_approvals.tables import tickets
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import Ticket, TicketStatus
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict, Text


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank")
    return text


Written = Annotated[Text, Field(max_length=8000), AfterValidator(_not_blank)]


class TicketWithNotes(Ticket):
    notes: list[Note]


class TicketReply(Strict):
    text: Written


class Taking(Strict):
    take_from: Text | None = Field(None, description="The colleague who has it, if one does.")


class Resolution(Strict):
    text: Written | None = Field(None, description="A last reply to the customer.")


def ticket_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/tickets", tags=["tickets"])

    @router.get("")
    async def list_tickets(
        _: SignedIn,
        paging: Annotated[Paging, Depends()],
        conversation_id: str | None = None,
        status: TicketStatus | None = None,
    ) -> Page[TicketWithNotes]:
        talk = known_id(conversation_id) if conversation_id else None
        async with store.reading() as db:
            page = await paging.page(db, tickets, Ticket, conversation_id=talk, status=status)
            noted = await notes.on_items(db, [ticket.id for ticket in page.items])
        items = [TicketWithNotes(**dict(each), notes=noted[each.id]) for each in page.items]
        return Page(items=items, next=page.next)

    @router.get("/{id}")
    async def read_ticket(id: str, _: SignedIn) -> TicketWithNotes:
        async with store.reading() as db:
            ticket = accepted(await ticketing.find(db, known_id(id)))
            return TicketWithNotes(**dict(ticket), notes=await notes.on_item(db, ticket.id))

    @router.post("/{id}/take")
    async def take(id: str, me: SignedIn, body: Taking | None = None) -> Ticket:
        """The agent falls silent in the conversation until the ticket is resolved."""
        take_from = body.take_from if body else None
        async with store.transaction() as work:
            return accepted(await ticketing.assign(work, known_id(id), me, me, take_from))

    @router.post("/{id}/reply")
    async def reply(id: str, body: TicketReply, reviewer: SignedIn) -> Ticket:
        """Writes to the customer, and takes the ticket unless a colleague has it."""
        async with store.transaction() as work:
            return accepted(await ticketing.reply(work, known_id(id), reviewer, body.text))

    @router.post("/{id}/resolve")
    async def resolve(id: str, reviewer: SignedIn, body: Resolution | None = None) -> Ticket:
        """Gives the conversation back to the agent."""
        async with store.transaction() as work:
            if body and body.text:
                accepted(await ticketing.reply(work, known_id(id), reviewer, body.text))
            return accepted(await ticketing.resolve(work, known_id(id), reviewer))

    return router
