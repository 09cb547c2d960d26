"""What colleagues do alike on tickets and requests: leave notes, and pass them on."""

from collections.abc import Awaitable, Callable
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import accepted, known_id
from countersign_approvals.api.tickets import Taking, Written
from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.queue import notes
from countersign_approvals.queue.notes import Note
from countersign_approvals.refusals import Refusal
from countersign_approvals.staff import assignment
from countersign_approvals.staff.reviewers import Reviewer
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import Ticket
from countersign_approvals.unit_of_work import Store, Work
from countersign_contracts.base import Strict, Text
from countersign_runtime.store.forgetting import hold_off_erasure

Finder = Callable[[AsyncConnection, UUID], Awaitable[Ticket | Approval | Refusal]]


class NewNote(Strict):
    text: Written


class Assignment(Taking):
    to: Annotated[Text, Field(max_length=64)] | None = Field(
        description="A name. Null or empty unassigns it."
    )


def teamwork_routes(store: Store, *, demo_mode: bool) -> APIRouter:
    router = APIRouter(prefix="/v1")

    async def add_note(find: Finder, id: str, note: NewNote, me: Reviewer) -> Note:
        async with store.transaction() as work:
            await hold_off_erasure(work.db)
            item: Ticket | Approval = accepted(await find(work.db, known_id(id)))
            return accepted(await notes.add(work, item, me.name, note.text))

    @router.post("/tickets/{id}/notes", status_code=201, tags=["tickets"])
    async def note_on_ticket(id: str, note: NewNote, me: SignedIn) -> Note:
        """Only staff ever see it."""
        return await add_note(ticketing.find, id, note, me)

    @router.post("/approvals/{id}/notes", status_code=201, tags=["approvals"])
    async def note_on_request(id: str, note: NewNote, me: SignedIn) -> Note:
        """Only staff ever see it."""
        return await add_note(decisions.find, id, note, me)

    async def named(work: Work, name: str | None) -> Reviewer | None:
        if not name:
            return None
        return accepted(await assignment.colleague(work.db, name, demo_mode=demo_mode))

    @router.post("/tickets/{id}/assign", tags=["tickets"])
    async def assign_ticket(id: str, asked: Assignment, me: SignedIn) -> Ticket:
        """As if that person had taken it."""
        async with store.transaction() as work:
            to = await named(work, asked.to)
            return accepted(await ticketing.assign(work, known_id(id), me, to, asked.take_from))

    @router.post("/approvals/{id}/assign", tags=["approvals"])
    async def assign_request(id: str, asked: Assignment, me: SignedIn) -> Approval:
        """To someone who may decide it. Anyone else who may still can."""
        async with store.transaction() as work:
            to = await named(work, asked.to)
            return accepted(await decisions.assign(work, known_id(id), me, to, asked.take_from))

    return router
