"""The routes for guests."""

import math
from datetime import timedelta
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException
from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import exists, select, update

from countersign_contracts.base import Email, Strict, Text
from countersign_contracts.conversation import Customer, Outcome
from countersign_contracts.language import _
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.web.access import Access, no_such_conversation
from countersign_gateway.channels.web.guests import limits
from countersign_gateway.channels.web.guests.adoption import adopt
from countersign_gateway.channels.web.guests.codes import Codes
from countersign_gateway.conversations import transcript
from countersign_gateway.identity.tokens import Visitor
from countersign_gateway.mail.message import mailbox
from countersign_gateway.tables import conversations, turns
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.http.throttle import too_many

CONFIRMED_LIFETIME = timedelta(hours=12)
_WITH_A_PERSON = turns.c.outcome.in_([Outcome.HANDOFF, Outcome.IN_REVIEW])


def _can_be_mailed(email: str) -> str:
    mailbox(email)
    return email


class Address(Strict):
    email: Annotated[Email, AfterValidator(_can_be_mailed)]


class Proof(Address):
    code: Text = Field(max_length=40)


class Token(BaseModel):
    token: str


class CodeAsked(BaseModel):
    wait_seconds: int = Field(description="Above 0, a limit was reached and nothing is mailed.")


class ReplyAddress(BaseModel):
    email: str | None


def guest_routes(core: Core, access: Access, codes: Codes | None) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["guests"])
    database, tokens = core.database, core.tokens
    Guest = Annotated[Visitor, Depends(access.guest)]
    Network = Annotated[str, Depends(access.network)]
    OwnConversation = Annotated[UUID, Depends(access.own_conversation)]

    def mailed_codes() -> Codes:
        if codes is None:
            raise HTTPException(409, "No code can be mailed without COUNTERSIGN_SMTP_URL.")
        return codes

    @router.post("/guests")
    async def admit(network: Network) -> Token:
        """A token for a visitor, who gets answers and a person but sees no order."""
        await access.spend(limits.NEW_GUESTS, network, _("Too many new visitors"))
        return Token(token=tokens.for_new_guest())

    @router.post("/guests/codes", status_code=202)
    async def ask_for_code(address: Address, guest: Guest, network: Network) -> CodeAsked:
        """Mails a code if the address has orders, and answers the same if it has none."""
        async with database.transaction() as work:
            wait = await mailed_codes().ask(work, guest.customer.email, network, address.email)
        return CodeAsked(wait_seconds=math.ceil(wait.total_seconds()) if wait else 0)

    @router.post("/guests/verify")
    async def verify(proof: Proof, guest: Guest, network: Network) -> Token:
        """A token for that customer, who keeps the guest's conversations."""
        customer, who = Customer(email=proof.email), guest.customer.email
        code = "".join(proof.code.split())
        async with database.transaction() as work:
            verdict = await mailed_codes().redeem(work.db, who, network, customer.email, code)
            if verdict is True:
                await adopt(work, core.turns, who, customer)
        if isinstance(verdict, timedelta):
            raise too_many(_("Too many failed attempts"), verdict.total_seconds())
        if not verdict:
            raise unauthorized(_("That code is wrong, or no longer works."))
        return Token(token=tokens.vouch_for(customer, CONFIRMED_LIFETIME))

    @router.get("/conversations/{conversation_id}/reply-address")
    async def read_reply_address(id: OwnConversation) -> ReplyAddress:
        async with database.reading() as db:
            conversation = await transcript.find(db, id)
            if conversation is None:
                raise no_such_conversation()
            return ReplyAddress(email=await transcript.reply_address(db, conversation))

    @router.post("/conversations/{conversation_id}/reply-address")
    async def leave_reply_address(
        address: Address, id: OwnConversation, guest: Guest, network: Network
    ) -> ReplyAddress:
        """Where a person's reply may be mailed. It proves nothing, and mails nothing by itself."""
        async with database.reading() as db:
            handed_off = exists().where(turns.c.conversation_id == id, _WITH_A_PERSON)
            if not await db.scalar(select(handed_off)):
                raise HTTPException(409, _("Ask for a person first."))
        refusal, digest = _("Too many addresses"), core.keys.digest("address", address.email)
        await access.spend(limits.REPLY_ADDRESSES_OF_NETWORK, network, refusal)
        await access.spend(limits.REPLY_ADDRESSES_OF_ADDRESS, digest, refusal)
        async with database.transaction() as work:
            theirs = update(conversations).filter_by(id=id, customer_email=guest.customer.email)
            await work.db.execute(theirs.values(reply_to=address.email))
        return ReplyAddress(email=address.email)

    return router
