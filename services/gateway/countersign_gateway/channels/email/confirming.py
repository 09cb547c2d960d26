"""The page behind a link. Only its button does anything, because mail scanners follow links."""

from uuid import uuid4

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from countersign_contracts.conversation import Customer
from countersign_contracts.language import _, speaking, spoken
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.email import links, threads
from countersign_gateway.channels.email.links import Link
from countersign_gateway.conversations import transcript
from countersign_gateway.masking import Masked
from countersign_runtime.http.pages import templates_of
from countersign_runtime.store.database import UnitOfWork


def confirmation_routes(core: Core, shop_name: str | None) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    template = templates_of("countersign_gateway").get_template("confirm.html")

    def page(link: Link | None) -> HTMLResponse:
        with speaking(link.proposal.language if link else spoken()):
            html = template.render(_=_, language=spoken(), link=link, shop_name=shop_name)
        return HTMLResponse(html, 200 if link else 410)

    @router.api_route(links.PATH, methods=["GET", "HEAD"])
    async def show(token: str) -> HTMLResponse:
        async with core.database.reading() as db:
            return page(await links.find(db, token))

    @router.post(links.PATH)
    async def confirm(token: str) -> HTMLResponse:
        async with core.database.transaction() as work:
            if link := await links.find(work.db, token):
                await add_turn(work, link, token)
            return page(await links.find(work.db, token))

    async def add_turn(work: UnitOfWork, link: Link, token: str) -> None:
        conversation = await transcript.find(work.db, link.conversation_id, lock=True)
        mail = await threads.get(work.db, link.mail_id)
        if not (conversation and mail and await links.use(work.db, token)):
            return
        id = uuid4()
        await threads.add(work.db, mail.model_copy(update={"id": id}))  # for the reply to follow
        with speaking(link.proposal.language):
            words = Masked(_("Confirmed by the link in the mail."))
        owner = Customer(email=mail.address)
        await core.turns.add(work, conversation, owner, words, submission=link.proposal, id=id)

    return router
