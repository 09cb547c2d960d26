"""Who is asking, and whether a conversation is theirs."""

from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated
from uuid import UUID

from fastapi import Depends, HTTPException, Request
from fastapi.params import Depends as Dependency

from countersign_contracts.language import _
from countersign_gateway.channels.web.guests.limits import OPEN_STREAMS
from countersign_gateway.channels.web.guests.networks import network_of
from countersign_gateway.conversations import transcript
from countersign_gateway.identity.keys import OwnKeys
from countersign_gateway.identity.tokens import InvalidToken, Tokens, Visitor
from countersign_gateway.quotas import Quota
from countersign_runtime.http.internal import Bearer
from countersign_runtime.http.problems import unauthorized
from countersign_runtime.http.throttle import FailedTokens, Throttle, too_many
from countersign_runtime.store.database import Database


class Access:
    """Its methods are, or make, dependencies of routes."""

    def __init__(self, tokens: Tokens, keys: OwnKeys, database: Database) -> None:
        self._tokens, self._keys, self._database = tokens, keys, database
        self._failures = FailedTokens()
        self._streams = Counter[str]()

    async def visitor(self, request: Request, bearer: Bearer) -> Visitor:
        if bearer is None:
            raise unauthorized("Send a customer token as `Authorization: Bearer <token>`.")
        try:
            visitor = await self._tokens.verify(bearer.credentials)
        except InvalidToken as error:
            detail = f"The customer token is not valid: {error}."
            raise self._failures.refuse(request, detail) from None
        if visitor.customer.is_guest:
            return replace(visitor, network=await self.network(request))
        return visitor

    async def guest(self, request: Request, bearer: Bearer) -> Visitor:
        visitor = await self.visitor(request, bearer)
        if not visitor.customer.is_guest:
            raise HTTPException(403, "That takes a guest's token, from `POST /v1/guests`.")
        return visitor

    async def network(self, request: Request) -> str:
        return network_of(request, self._keys)

    async def own_conversation(
        self, conversation_id: str, request: Request, bearer: Bearer
    ) -> UUID:
        visitor = await self.visitor(request, bearer)
        async with self._database.reading() as db:
            conversation = await transcript.find(db, as_conversation_id(conversation_id))
        if conversation is None or not conversation.is_chat_of(visitor.customer.email):
            raise no_such_conversation()
        return conversation.id

    async def room_for_a_stream(self, request: Request, bearer: Bearer) -> AsyncIterator[None]:
        """Or one network's guests could take all that the replica has."""
        network = (await self.visitor(request, bearer)).network
        if network and self._streams[network] >= OPEN_STREAMS:
            raise too_many(_("Too many open chats"), 10)
        held = Counter([network] if network else [])
        self._streams += held
        try:
            yield
        finally:
            self._streams -= held

    def at_most(self, per_minute: int, refusal: str, guests: Quota | None = None) -> Dependency:
        """Limits each customer, or network of guests, on a route that leaves no turn to count."""
        throttle = Throttle(per_minute)

        async def count(visitor: Annotated[Visitor, Depends(self.visitor)]) -> None:
            if wait := throttle.hit(visitor.network or visitor.customer.email):
                raise too_many(_(refusal), wait)
            if guests and visitor.network:
                await self.spend(guests, visitor.network, _(refusal))

        return Dependency(count)

    async def spend(self, quota: Quota, subject: str, refusal: str) -> None:
        async with self._database.transaction() as work:
            wait = await quota.use(work.db, subject)
        if wait:
            raise too_many(refusal, wait.total_seconds())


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
