"""What approvals reads here for the dashboard, its lists and a conversation's page."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from uuid import UUID

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, PositiveInt
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.figures import (
    COUNTING_SECONDS,
    ConversationFilter,
    MessageFilter,
    Period,
    Team,
)
from countersign_gateway.figures import messages, states
from countersign_gateway.tables import conversations
from countersign_runtime.store.database import Database

AT_ONCE = 2
"""These reads can take seconds, and customers need the other connections."""
TOO_SLOW = f"Counting took over {COUNTING_SECONDS} s. Choose a shorter period, or try again later."


class Counting(BaseModel):
    period: Period
    team: Team


class ConversationList(Counting):
    wanted: ConversationFilter
    page: PositiveInt


class MessageList(BaseModel):
    period: Period
    wanted: MessageFilter
    page: PositiveInt


class OneConversation(BaseModel):
    id: UUID
    team: Team


def figure_routes(database: Database, tokens_per_day: int) -> APIRouter:
    router = APIRouter(prefix="/figures")
    room = asyncio.Semaphore(AT_ONCE)

    @asynccontextmanager
    async def reading() -> AsyncIterator[AsyncConnection]:
        """Its time includes the wait for room, or counts that nobody awaits would pile up."""
        try:
            async with asyncio.timeout(COUNTING_SECONDS), room, database.reading() as db:
                yield db
        except TimeoutError:
            raise HTTPException(422, TOO_SLOW) from None

    @router.post("")
    async def count(asked: Counting) -> dict[str, Any]:
        async with reading() as db:
            of_conversations = await states.count(db, asked.period, asked.team)
            return of_conversations | await messages.count(db, asked.period, tokens_per_day)

    @router.post("/conversations")
    async def list_conversations(asked: ConversationList) -> dict[str, Any]:
        async with reading() as db:
            return await states.listed(db, asked.period, asked.team, asked.wanted, asked.page)

    @router.post("/messages")
    async def list_messages(asked: MessageList) -> dict[str, Any]:
        async with reading() as db:
            return await messages.listed(db, asked.period, asked.wanted, asked.page)

    @router.post("/unanswered")
    async def list_unanswered(period: Period) -> dict[str, Any]:
        async with reading() as db:
            return await messages.unanswered(db, period)

    @router.post("/conversation")
    async def read_conversation(asked: OneConversation) -> dict[str, Any] | None:
        shown = conversations.c["id", "customer_email", "channel", "language", "created_at"]
        async with database.reading() as db:
            found = (await db.execute(select(*shown).filter_by(id=asked.id))).mappings().first()
            standing = await states.one(db, asked.id, asked.team)
        return {**found, "standing": standing} if found else None

    return router
