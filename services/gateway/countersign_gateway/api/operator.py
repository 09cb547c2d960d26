"""The gateway's routes for the command line."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from countersign_contracts.base import Email
from countersign_contracts.conversation import Customer
from countersign_gateway.conversations.erasure import erase_customer
from countersign_gateway.identity.tokens import InvalidToken, Tokens
from countersign_runtime.store.database import Database


class TokenRequest(BaseModel):
    emails: list[Email]
    vip: bool = False


def operator_routes(tokens: Tokens, database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/tokens")
    async def issue_tokens(request: TokenRequest) -> dict[str, list[str]]:
        customers = (Customer(email=email, vip=request.vip) for email in request.emails)
        try:
            return {"tokens": [tokens.issue(customer) for customer in customers]}
        except InvalidToken as error:
            raise HTTPException(409, f"No token was made: {error}.") from None

    @router.post("/erase")
    async def erase(customer: Customer) -> dict[str, int]:
        return {"conversations": await erase_customer(database, customer.email)}

    return router
