from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import AfterValidator, Field

from countersign_approvals import tables
from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import Page, Paging, accepted, known_id
from countersign_approvals.api.tickets import Written
from countersign_approvals.tickets import saved_replies
from countersign_approvals.tickets.saved_replies import SavedReply
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Strict


class Wording(Strict):
    title: Annotated[Written, Field(max_length=80), AfterValidator(str.strip)]
    text: Written


def saved_reply_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/saved-replies", tags=["tickets"])

    @router.get("")
    async def list_saved_replies(
        _: SignedIn, paging: Annotated[Paging, Depends()]
    ) -> Page[SavedReply]:
        async with store.reading() as db:
            return await paging.page(db, tables.saved_replies, SavedReply)

    @router.post("", status_code=201)
    async def add_saved_reply(new: Wording, me: SignedIn) -> SavedReply:
        async with store.transaction() as work:
            return accepted(await saved_replies.save(work, None, new.title, new.text, by=me.name))

    @router.get("/{id}")
    async def read_saved_reply(id: str, _: SignedIn) -> SavedReply:
        async with store.reading() as db:
            return accepted(await saved_replies.find(db, known_id(id)))

    @router.put("/{id}")
    async def change_saved_reply(id: str, new: Wording, me: SignedIn) -> SavedReply:
        async with store.transaction() as work:
            return accepted(
                await saved_replies.save(work, known_id(id), new.title, new.text, by=me.name)
            )

    @router.delete("/{id}", status_code=204)
    async def delete_saved_reply(id: str, me: SignedIn) -> None:
        async with store.transaction() as work:
            accepted(await saved_replies.remove(work, known_id(id), by=me.name))

    return router
