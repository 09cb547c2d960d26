"""Staff start a request for a customer. Refunds works it out, as it does a customer's."""

from typing import Annotated, Any
from uuid import UUID, uuid4

from fastapi import APIRouter, Header, HTTPException
from pydantic import ConfigDict, Field

from countersign_approvals.api.access import SignedIn
from countersign_approvals.api.results import accepted
from countersign_approvals.approvals import decisions
from countersign_approvals.approvals.approval import Approval
from countersign_approvals.approvals.decision import typed_amount
from countersign_approvals.unit_of_work import Store
from countersign_contracts.base import Text, derived_id
from countersign_contracts.money import PositiveMinor
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.requests import Request
from countersign_runtime.failures import NotYet
from countersign_runtime.http.internal import Peer

# Refunds may first read the order from a connected shop.
SHOP_SECONDS = 25


class Proposal(Request):
    model_config = ConfigDict(extra="forbid")

    amount_minor: PositiveMinor | None = Field(None, description="Of goodwill.")
    amount_major: Text | None = Field(None, description='The same as people write it: "12.50".')


class StaffRequest(Proposal):
    note: Text = Field("", max_length=2000, description="Goodwill and exceptions need one.")
    conversation_id: UUID | None = Field(None, description="Where the customer is told.")


def staff_request_routes(store: Store, refunds: Peer, gateway: Peer) -> APIRouter:
    router = APIRouter(prefix="/v1/approvals", tags=["approvals"])

    async def request_in(proposal: Proposal) -> dict[str, Any]:
        currency = ""
        if proposal.amount_major is not None:
            currency = (await quote_for(proposal.as_request().model_dump(mode="json")))["currency"]
        amount = accepted(typed_amount(proposal.amount_minor, proposal.amount_major, currency))
        request = proposal.as_request().model_dump(mode="json")
        request["terms"] |= {"amount_minor": amount} if amount else {}
        return request

    async def quote_for(request: dict[str, Any]) -> dict[str, Any]:
        quote: dict[str, Any] | None = await refunds.ask("/staff-quote", request, SHOP_SECONDS)
        if quote is None:
            raise HTTPException(422, f"There is no order {request['order_id'][:100]}.")
        return quote

    @router.post("/quote")
    async def quote(proposal: Proposal, _: SignedIn) -> dict[str, Any]:
        """What starting it would come to: a `verdict`, a `text` and the amounts. Nothing opens."""
        return await quote_for(await request_in(proposal))

    @router.post("", status_code=201)
    async def start(
        asked: StaffRequest,
        reviewer: SignedIn,
        idempotency_key: Annotated[Text | None, Header(max_length=255)] = None,
    ) -> Approval:
        """It then waits for a decision, like any other."""
        if asked.reason.is_staff_only and not asked.note.strip():
            raise HTTPException(422, f"note: the reason {asked.reason} needs one.")
        same = f"{reviewer.name} {idempotency_key} {asked.model_dump_json()}"
        id = derived_id(UUID(int=0), same) if idempotency_key else uuid4()
        talk = str(asked.conversation_id) if asked.conversation_id else None
        opened = await refunds.ask(
            "/staff-requests",
            {
                "approval_id": str(id),
                "request": await request_in(asked),
                "requested_by": reviewer.name,
                "note": asked.note.strip(),
                "conversation_id": talk,
                "conversation_owner": talk
                and await gateway.ask("/conversation-owner", {"id": talk}),
            },
            SHOP_SECONDS,
        )
        if opened["refusal"]:
            raise HTTPException(503 if opened.get("may_pass") else 422, opened["refusal"])
        # The event says the same, a moment later.
        async with store.transaction() as work:
            if opened["approval"]:
                await decisions.open_approval(ApprovalRequested(**opened["approval"]), work)
            approval = await decisions.find(work.db, id)
        if not isinstance(approval, Approval):
            raise NotYet("the request is open, and its approval is on its way")
        return approval

    return router
