"""The routes behind an order's buttons."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Response
from pydantic import field_validator

from countersign_contracts.base import Strict
from countersign_contracts.language import N_, _
from countersign_contracts.requests import Reason, Request, Terms
from countersign_gateway.channels.web.access import Access
from countersign_gateway.channels.web.quotes import Quote, Quotes
from countersign_gateway.channels.web.turn_taking import AS_A_TURN, TurnHeaders, TurnTaking
from countersign_gateway.conversations.submission import NewRequest, Withdrawal
from countersign_gateway.identity.tokens import Visitor
from countersign_gateway.masking.cards import cards
from countersign_gateway.masking.spans import as_plain

QUOTES_PER_MINUTE = 120


class InConversation(Strict):
    conversation_id: str | None = None


class CustomerRequest(Request, InConversation):
    @field_validator("reason")
    @classmethod
    def _a_customer_may_give(cls, reason: Reason) -> Reason:
        if reason.is_staff_only:
            raise ValueError(f"only staff can give the reason {reason}")
        return reason

    @field_validator("terms")
    @classmethod
    def _holds_no_card(cls, terms: Terms) -> Terms:
        """An address is not masked, since a parcel must reach it, but autofill can go astray."""
        if any(card for _name, part in terms.address or () for card in cards(as_plain(part or ""))):
            raise ValueError(_("the address seems to hold a card number"))
        return terms


def request_routes(access: Access, turns: TurnTaking, quotes: Quotes) -> APIRouter:
    router = APIRouter(prefix="/v1/requests", tags=["requests"])
    SignedIn = Annotated[Visitor, Depends(access.visitor)]

    @router.post("", **AS_A_TURN)
    async def submit(body: CustomerRequest, visitor: SignedIn, headers: TurnHeaders) -> Response:
        """Asks something of an order. It is a turn, and answers as `/v1/chat` does."""
        submission = NewRequest(request=body.as_request())
        return await turns.take(visitor, submission, body.conversation_id, headers)

    @router.post("/quote", dependencies=[access.at_most(QUOTES_PER_MINUTE, N_("Too many quotes"))])
    async def quote(body: CustomerRequest, visitor: SignedIn) -> Quote:
        """What the request would come to, or why it would be declined. It opens nothing."""
        found = await quotes.of(visitor.customer.email, body.as_request())
        if found is None:
            raise HTTPException(404, _("You have no order with that id."))
        if found.verdict == "mistake":
            raise HTTPException(422, found.text)
        return found

    @router.post("/{approval_id}/withdraw", **AS_A_TURN)
    async def withdraw(
        approval_id: UUID,
        visitor: SignedIn,
        headers: TurnHeaders,
        body: InConversation | None = None,
    ) -> Response:
        """Takes back a request that still waits for a decision. It is a turn too."""
        talk = body.conversation_id if body else None
        return await turns.take(visitor, Withdrawal(approval_id=approval_id), talk, headers)

    return router
