"""What approvals may read here, to find a customer and list their conversations."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import func, select

from countersign_contracts.base import Email
from countersign_contracts.search import Search
from countersign_gateway.tables import conversations, messages
from countersign_runtime.store.database import Database
from countersign_runtime.store.searching import addresses_like, searching

_ROW = conversations.c
_OPENING = (
    select(func.left(messages.c.text, 160))
    .where(messages.c.conversation_id == _ROW.id)
    .order_by(messages.c.position)
    .limit(1)
    .scalar_subquery()
)


class CustomerQuery(BaseModel):
    email: Email
    limit: int


def customer_routes(database: Database) -> APIRouter:
    router = APIRouter()

    @router.post("/search")
    async def find(search: Search) -> dict[str, list[str]]:
        no_guest = _ROW.customer_email.not_like("visitor-%.invalid")
        async with searching(database) as db:
            proved = await addresses_like(db, _ROW.customer_email, search, no_guest)
            return {"customers": proved + await addresses_like(db, _ROW.reply_to, search)}

    @router.post("/customer-conversations")
    async def conversations_of(customer: CustomerQuery) -> list[dict[str, Any]]:
        """Newest first, with those of guests who only left the address for a reply."""
        proved = _ROW.customer_email == customer.email
        query = (
            select(_ROW.id, _ROW.channel, _ROW.created_at)
            .add_columns(proved.label("proved"), _OPENING.label("opening"))
            .where(proved | (_ROW.reply_to == customer.email), _OPENING.is_not(None))
            .order_by(_ROW.created_at.desc())
            .limit(customer.limit)
        )
        async with database.reading() as db:
            return [dict(row) for row in (await db.execute(query)).mappings()]

    return router
