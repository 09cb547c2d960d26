"""What approvals may read here, to show a reviewer a conversation and how it went."""

from base64 import b64encode
from typing import Any
from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import select

from countersign_contracts.conversation import Step
from countersign_gateway.conversations import transcript, turn_store
from countersign_gateway.conversations.transcript import Message
from countersign_gateway.identity.tokens import InvalidToken, Tokens
from countersign_gateway.photos.album import content_of
from countersign_gateway.photos.cleaning import CONTENT_TYPE
from countersign_gateway.tables import turns
from countersign_runtime.store.database import Database
from countersign_runtime.telemetry.tracing import trace_id_of


class ById(BaseModel):
    id: UUID


class CustomerToken(BaseModel):
    token: str


def staff_routes(database: Database, tokens: Tokens) -> APIRouter:
    router = APIRouter()

    @router.post("/transcript")
    async def read_transcript(conversation: ById) -> list[Message]:
        async with database.reading() as db:
            return await transcript.read(db, conversation.id)

    @router.post("/conversation-owner")
    async def conversation_owner(conversation: ById) -> str | None:
        async with database.reading() as db:
            found = await transcript.find(db, conversation.id)
        return found.customer_email if found else None

    @router.post("/conversation-contact")
    async def conversation_contact(conversation: ById) -> dict[str, Any] | None:
        """Where its customer can be reached, and whether they have proved it."""
        async with database.reading() as db:
            found = await transcript.find(db, conversation.id)
            email = await transcript.reply_address(db, found) if found else None
        return (
            {"email": email, "proved": email == found.customer_email} if found and email else None
        )

    @router.post("/attachment")
    async def read_attachment(attachment: ById) -> dict[str, str] | None:
        async with database.reading() as db:
            content = await content_of(db, attachment.id)
        if content is None:
            return None
        return {"content_type": CONTENT_TYPE, "base64": b64encode(content).decode()}

    @router.post("/turn")
    async def read_turn(turn: ById) -> dict[str, Any] | None:
        async with database.reading() as db:
            row = (await db.execute(select(turns).where(turns.c.id == turn.id))).mappings().first()
            reply = await transcript.message(db, turn_store.reply_id(turn.id))
        if row is None:
            return None
        hidden = {"trace", "idempotency_key", "network"}
        return {name: value for name, value in row.items() if name not in hidden} | {
            "steps": [Step.model_validate(step) for step in row["steps"] or ()],
            "reply": reply.text if reply else None,
            "trace_id": trace_id_of(row["trace"]),
        }

    @router.post("/token-holder")
    async def token_holder(given: CustomerToken) -> str | None:
        try:
            return (await tokens.verify(given.token)).customer.email
        except InvalidToken:
            return None

    return router
