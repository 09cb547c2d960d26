"""The routes behind the demo page. None of them can decide or pay anything."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel
from sqlalchemy import select

from countersign_contracts.conversation import Customer, Step
from countersign_gateway.channels.web.access import Access
from countersign_gateway.channels.web.demo.customers import Suggestion, load_customers
from countersign_gateway.conversations.turn_store import TurnState
from countersign_gateway.identity.tokens import InvalidToken, Tokens
from countersign_gateway.tables import turns
from countersign_runtime.http.internal import Peer
from countersign_runtime.http.throttle import Throttle, too_many
from countersign_runtime.store.database import Database

VISITS_PER_MINUTE = 60


class Choice(BaseModel):
    customer: str


class Visit(Choice):
    email: str
    about: str
    token: str
    scenarios: list[Suggestion]
    attacks: list[Suggestion]


class TurnReport(BaseModel):
    id: UUID
    injection: bool
    masked: list[str]
    steps: list[Step]


class Report(BaseModel):
    turns: list[TurnReport]
    tokens: int
    cost_usd: float | None
    """None if any token has no known price."""


def demo_routes(access: Access, tokens: Tokens, database: Database, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/demo", tags=["demo"])
    customers = load_customers()
    # Anyone may start one, and each stores orders.
    visits = Throttle(VISITS_PER_MINUTE)

    @router.post("/visits")
    async def start_visit(choice: Choice) -> Visit:
        """A token for a new copy of one of the demo's customers, which no other visitor gets."""
        customer = customers.get(choice.customer)
        if customer is None:
            raise HTTPException(404, f"The demo's customers are: {', '.join(customers)}.")
        if wait := visits.hit():
            raise too_many("Too many new visitors", wait)
        copy = await refunds.ask("/demo/customer-copy", {"email": customer.email})
        customer = customer.as_copy(copy["email"], copy["order_ids"])
        try:
            token = tokens.issue(Customer(email=customer.email))
        except InvalidToken as error:
            raise HTTPException(409, f"The demo cannot sign you in: {error}.") from None
        extras = {"token": token, "attacks": customer.attacks}
        return Visit.model_validate(dict(choice) | dict(customer) | extras)

    @router.get("/conversations/{conversation_id}")
    async def report(conversation: Annotated[UUID, Depends(access.own_conversation)]) -> Report:
        """What each finished turn went through, and what they cost together."""
        query = select(turns).where(
            turns.c.conversation_id == conversation, turns.c.state == TurnState.CLOSED
        )
        async with database.reading() as db:
            rows = (await db.execute(query.order_by(turns.c.created_at))).mappings().all()
        costs = [row["cost_usd"] for row in rows]
        return Report(
            turns=[TurnReport.model_validate(row) for row in rows],
            tokens=sum(row["tokens"] for row in rows),
            cost_usd=None if None in costs else sum(costs),
        )

    return router
