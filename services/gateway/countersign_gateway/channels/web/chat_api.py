"""The routes that customers use."""

import unicodedata
from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, field_validator

from countersign_contracts.base import Text
from countersign_contracts.language import N_, spoken
from countersign_gateway.channels.web.access import (
    Access,
    as_uuid,
)
from countersign_gateway.channels.web.feed import Feed
from countersign_gateway.channels.web.guests import limits
from countersign_gateway.channels.web.turn_taking import AS_A_TURN, TurnHeaders, TurnTaking
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.messenger import Messenger
from countersign_gateway.conversations.transcript import Message, Summary
from countersign_gateway.identity.tokens import Visitor
from countersign_gateway.masking.masker import MESSAGE_CHARACTERS
from countersign_runtime.store.database import Database

STARTS_PER_MINUTE = 20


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


class Started(BaseModel):
    id: UUID


class Transcript(BaseModel):
    messages: list[Message]


class Conversations(BaseModel):
    items: list[Summary]


def chat_routes(
    access: Access, turns: TurnTaking, feed: Feed, database: Database, messenger: Messenger
) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["chat"])
    SignedIn = Annotated[Visitor, Depends(access.visitor)]
    OwnConversation = Annotated[UUID, Depends(access.own_conversation)]
    few_starts = access.at_most(
        STARTS_PER_MINUTE, N_("Too many new conversations"), limits.NEW_CONVERSATIONS
    )

    @router.post("/chat", **AS_A_TURN)
    async def chat(request: ChatRequest, visitor: SignedIn, headers: TurnHeaders) -> Response:
        """Sends a message and waits for its reply. After a 202 it comes in the transcript."""
        return await turns.take(visitor, request.message, request.conversation_id, headers)

    @router.post("/conversations", status_code=201, dependencies=[few_starts])
    async def start_conversation(visitor: SignedIn) -> Started:
        """An empty conversation, for photos that come before the first turn."""
        async with database.transaction() as work:
            conversation = await transcript.start(work.db, visitor.customer.email, spoken())
        return Started(id=conversation.id)

    @router.get("/conversations")
    async def own_conversations(visitor: SignedIn) -> Conversations:
        """The customer's latest conversations, the one with the newest message first."""
        async with database.reading() as db:
            return Conversations(items=await transcript.latest(db, visitor.customer.email))

    @router.get("/conversations/{conversation_id}")
    async def read_transcript(conversation: OwnConversation) -> Transcript:
        async with database.reading() as db:
            messages = await transcript.read(db, conversation)
        await messenger.note_seen(conversation, messages)
        return Transcript(messages=messages)

    @router.get(
        "/conversations/{conversation_id}/events",
        response_class=EventSourceResponse,
        dependencies=[Depends(access.room_for_a_stream)],
    )
    async def stream_events(
        conversation: OwnConversation,
        visitor: SignedIn,
        last_event_id: Annotated[str, Header()] = "",
        peek: Annotated[bool, Query(description="Its messages do not count as seen.")] = False,
    ) -> AsyncIterator[ServerSentEvent]:
        """`message` and `progress` events, until the token expires."""
        async for item in feed.follow(conversation, as_uuid(last_event_id), visitor):
            if isinstance(item, Message):
                yield ServerSentEvent(event="message", id=str(item.id), data=item)
                if not peek:
                    await messenger.note_seen(conversation, [item])
            else:
                yield ServerSentEvent(event="progress", data=item)

    return router
