"""The routes that customers use."""

import unicodedata
from collections.abc import AsyncIterator
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, Header, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, field_validator

from countersign_contracts.base import Text
from countersign_contracts.conversation import Citation, Outcome
from countersign_gateway import transcript
from countersign_gateway.feed import Feed
from countersign_gateway.identity import InvalidToken, Tokens, Visitor
from countersign_gateway.transcript import Message
from countersign_gateway.turns import RateLimited, Refusal, Turns
from countersign_runtime.internal import Bearer, Peer
from countersign_runtime.problems import unauthorized
from countersign_runtime.store.database import Database
from countersign_runtime.throttle import FailedTokens, too_many
from countersign_runtime.tracing import trace_id_of

MESSAGE_CHARACTERS = 8000


class ChatRequest(BaseModel):
    message: Text = Field(max_length=MESSAGE_CHARACTERS)
    conversation_id: str | None = None

    @field_validator("message")
    @classmethod
    def _says_something(cls, message: str) -> str:
        if all(
            unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp", "Zs")
            for character in message
        ):
            raise ValueError("is blank")
        return message.strip()


class Accepted(BaseModel):
    conversation_id: UUID
    turn_id: UUID


class ChatReply(Accepted):
    outcome: Outcome
    text: str
    citations: tuple[Citation, ...]
    approval_id: UUID | None
    trace_id: str


class Transcript(BaseModel):
    messages: list[Message]


def chat_routes(
    tokens: Tokens, turns: Turns, feed: Feed, database: Database, refunds: Peer, reply_wait: float
) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["chat"])
    failures = FailedTokens()

    async def authenticate(request: Request, bearer: Bearer) -> Visitor:
        if bearer is None:
            raise unauthorized("Send a customer token as `Authorization: Bearer <token>`.")
        try:
            return await tokens.verify(bearer.credentials)
        except InvalidToken as error:
            raise failures.refuse(request, f"The customer token is not valid: {error}.") from None

    SignedIn = Annotated[Visitor, Depends(authenticate)]

    async def own_conversation(conversation_id: str, visitor: SignedIn) -> UUID:
        async with database.reading() as db:
            conversation = await transcript.find(db, _conversation_id(conversation_id))
        if conversation is None or conversation.customer_email != visitor.customer.email:
            raise _no_such_conversation()
        return conversation.id

    OwnConversation = Annotated[UUID, Depends(own_conversation)]

    @router.post("/chat", response_model=ChatReply, responses={202: {"model": Accepted}})
    async def chat(
        request: ChatRequest,
        visitor: SignedIn,
        idempotency_key: Annotated[Text | None, Header(max_length=255)] = None,
    ) -> ChatReply | JSONResponse:
        """Sends a message and waits for its reply. After a 202 it comes in the transcript."""
        talk = _conversation_id(request.conversation_id) if request.conversation_id else None
        turn = await turns.accept(visitor.customer, request.message, talk, idempotency_key or None)
        if isinstance(turn, Refusal | RateLimited):
            raise _refused(turn)
        ids = Accepted(conversation_id=turn.conversation_id, turn_id=turn.id)
        reply = await feed.reply_to(turn, reply_wait)
        if reply is None:
            return JSONResponse(ids.model_dump(mode="json"), 202)
        return ChatReply.model_validate(
            dict(reply) | dict(ids) | {"trace_id": trace_id_of(turn.trace)}
        )

    @router.get("/conversations/{conversation_id}")
    async def read_transcript(conversation: OwnConversation) -> Transcript:
        async with database.reading() as db:
            return Transcript(messages=await transcript.read(db, conversation))

    @router.get("/conversations/{conversation_id}/events", response_class=EventSourceResponse)
    async def stream_events(
        conversation: OwnConversation,
        visitor: SignedIn,
        last_event_id: Annotated[str, Header()] = "",
    ) -> AsyncIterator[ServerSentEvent]:
        """`message` and `progress` events, until the token expires."""
        async for item in feed.follow(conversation, _uuid(last_event_id), visitor.expires):
            if isinstance(item, Message):
                yield ServerSentEvent(event="message", id=str(item.id), data=item)
            else:
                yield ServerSentEvent(event="progress", data=item)

    @router.get("/orders")
    async def own_orders(visitor: SignedIn) -> Any:
        """The customer's own orders, newest first."""
        return await refunds.ask("/customer-orders", {"email": visitor.customer.email})

    return router


def _uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def _conversation_id(text: str) -> UUID:
    if found := _uuid(text):
        return found
    raise _no_such_conversation()


def _no_such_conversation() -> HTTPException:
    return HTTPException(404, "You have no conversation with that id.")


def _refused(refusal: Refusal | RateLimited) -> HTTPException:
    if isinstance(refusal, RateLimited):
        return too_many("Too many messages", refusal.wait.total_seconds())
    if refusal is Refusal.NO_SUCH_CONVERSATION:
        return _no_such_conversation()
    return HTTPException(422, "That Idempotency-Key was used for a different message.")
