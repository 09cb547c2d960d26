"""Gives a theme's visitor a token, on the word of Shopify's app proxy."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response

from countersign_contracts.conversation import Customer
from countersign_gateway.identity.tokens import Tokens
from countersign_runtime.http.internal import Peer
from countersign_runtime.http.problems import unauthorized

# The chat asks again when it expires, so signing out of the shop soon ends it.
LIFETIME = timedelta(minutes=15)


def proxy_routes(tokens: Tokens, refunds: Peer) -> APIRouter:
    router = APIRouter(prefix="/shopify", include_in_schema=False)

    @router.get("/token")
    async def token(request: Request, response: Response) -> dict[str, str | None]:
        """Null for a visitor who is not signed in. Refunds holds the secret that signs requests."""
        visitor = await refunds.ask("/shopify/visitor", {"query": request.url.query})
        if visitor["refusal"]:
            raise unauthorized(f"This is not from the shop's app proxy: {visitor['refusal']}.")
        response.headers["Cache-Control"] = "no-store"
        email = visitor["email"]
        return {"token": email and tokens.vouch_for(Customer(email=email), LIFETIME)}

    return router
