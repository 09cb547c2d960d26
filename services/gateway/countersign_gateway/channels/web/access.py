"""Who is asking, and whether a conversation is theirs."""

from typing import Annotated
from uuid import UUID

from fastapi import Depends, HTTPException, Request
from fastapi.params import Depends as Dependency

from countersign_contracts.language import _
from countersign_gateway.conversations import transcript
from countersign_gateway.identity.tokens import InvalidToken, Tokens, Visitor
from countersign_runtime.http.internal import Bearer
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.http.throttle import FailedTokens, Throttle, too_many
from countersign_runtime.store.database import Database


class Access:
    """Its methods are, or make, dependencies of routes."""

    def __init__(self, tokens: Tokens, database: Database) -> None:
        self._tokens, self._database = tokens, database
        self._failures = FailedTokens()

    async def visitor(self, request: Request, bearer: Bearer) -> Visitor:
        if bearer is None:
            raise unauthorized("Send a customer token as `Authorization: Bearer <token>`.")
        try:
            return await self._tokens.verify(bearer.credentials)
        except InvalidToken as error:
            detail = f"The customer token is not valid: {error}."
            raise self._failures.refuse(request, detail) from None

    async def own_conversation(
        self, conversation_id: str, request: Request, bearer: Bearer
    ) -> UUID:
        visitor = await self.visitor(request, bearer)
        async with self._database.reading() as db:
            conversation = await transcript.find(db, as_conversation_id(conversation_id))
        if conversation is None or not conversation.is_chat_of(visitor.customer.email):
            raise no_such_conversation()
        return conversation.id

    def at_most(self, per_minute: int, refusal: str) -> Dependency:
        """Limits each customer, on a route that leaves no turn to count."""
        throttle = Throttle(per_minute)

        async def count(visitor: Annotated[Visitor, Depends(self.visitor)]) -> None:
            if wait := throttle.hit(visitor.customer.email):
                raise too_many(_(refusal), wait)

        return Dependency(count)


def as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def as_conversation_id(text: str) -> UUID:
    if found := as_uuid(text):
        return found
    raise no_such_conversation()


def no_such_conversation() -> HTTPException:
    return HTTPException(404, _("You have no conversation with that id."))
