from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import Field

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.tables import tickets
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import Ticket, TicketStatus
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict, Text

ReplyText = Annotated[Text, Field(max_length=8000, pattern=r"\S")]


class TicketReply(Strict):
    text: ReplyText


class Nothing(Strict):
    pass


class Resolution(Strict):
    text: ReplyText | None = Field(None, description="A last reply to the customer.")


def ticket_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/tickets", tags=["tickets"])

    @router.get("")
    async def list_tickets(
        _: SignedIn,
        paging: Annotated[Paging, Depends()],
        conversation_id: str | None = None,
        status: TicketStatus | None = None,
    ) -> Page[Ticket]:
        talk = known_id(conversation_id) if conversation_id else None
        async with store.reading() as db:
            return await paging.page(db, tickets, Ticket, conversation_id=talk, status=status)

    @router.get("/{id}")
    async def read_ticket(id: str, _: SignedIn) -> Ticket:
        async with store.reading() as db:
            return accepted(await ticketing.find(db, known_id(id)))

    @router.post("/{id}/take")
    async def take(id: str, reviewer: SignedIn, _: Nothing | None = None) -> Ticket:
        """The agent falls silent in the conversation until the ticket is resolved."""
        async with store.transaction() as work:
            return accepted(await ticketing.take(work, known_id(id), reviewer))

    @router.post("/{id}/reply")
    async def reply(id: str, body: TicketReply, reviewer: SignedIn) -> Ticket:
        """Writes to the customer, and takes the ticket."""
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
