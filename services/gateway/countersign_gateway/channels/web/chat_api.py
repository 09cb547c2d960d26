"""The routes that customers use."""

import unicodedata
from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Header, HTTPException, Response
from fastapi.responses import JSONResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, field_validator

from countersign_contracts.base import Text
from countersign_contracts.conversation import Citation, Outcome
from countersign_gateway.channels.web.access import (
    Access,
    as_conversation_id,
    as_uuid,
    no_such_conversation,
)
from countersign_gateway.channels.web.feed import Feed
from countersign_gateway.channels.web.intake import Intake, RateLimited, Refusal
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.transcript import Message, Summary
from countersign_gateway.identity.tokens import Visitor
from countersign_gateway.masking.masker import MESSAGE_CHARACTERS
from countersign_runtime.http.throttle import too_many
from countersign_runtime.store.database import Database
from countersign_runtime.telemetry.tracing import trace_id_of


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


class Conversations(BaseModel):
    items: list[Summary]


def chat_routes(
    access: Access, intake: Intake, feed: Feed, database: Database, reply_wait: float
) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["chat"])
    SignedIn = Annotated[Visitor, Depends(access.visitor)]
    OwnConversation = Annotated[UUID, Depends(access.own_conversation)]

    @router.post("/chat", response_model=ChatReply, responses={202: {"model": Accepted}})
    async def chat(
        request: ChatRequest,
        visitor: SignedIn,
        idempotency_key: Annotated[Text | None, Header(max_length=255)] = None,
        prefer: Annotated[str, Header(description="`respond-async` does not wait.")] = "",
    ) -> Response:
        """Sends a message and waits for its reply. After a 202 it comes in the transcript."""
        talk = as_conversation_id(request.conversation_id) if request.conversation_id else None
        turn = await intake.accept(visitor.customer, request.message, talk, idempotency_key or None)
        if isinstance(turn, Refusal | RateLimited):
            raise _refused(turn)
        ids = {"conversation_id": turn.conversation_id, "turn_id": turn.id}
        reply = await feed.reply_to(turn, 0 if "respond-async" in prefer else reply_wait)
        if reply is None:
            return JSONResponse(Accepted(**ids).model_dump(mode="json"), 202)
        answer = ChatReply(**vars(reply) | ids, trace_id=trace_id_of(turn.trace))
        return Response(answer.model_dump_json(), media_type="application/json")

    @router.get("/conversations")
    async def own_conversations(visitor: SignedIn) -> Conversations:
        """The customer's latest conversations, the one with the newest message first."""
        async with database.reading() as db:
            return Conversations(items=await transcript.latest(db, visitor.customer.email))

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
        async for item in feed.follow(conversation, as_uuid(last_event_id), visitor.expires):
            if isinstance(item, Message):
                yield ServerSentEvent(event="message", id=str(item.id), data=item)
            else:
                yield ServerSentEvent(event="progress", data=item)

    return router


def _refused(refusal: Refusal | RateLimited) -> HTTPException:
    if isinstance(refusal, RateLimited):
        return too_many("Too many messages", refusal.wait.total_seconds())
    if refusal is Refusal.NO_SUCH_CONVERSATION:
        return no_such_conversation()
    return HTTPException(422, "That Idempotency-Key was used for a different message.")
