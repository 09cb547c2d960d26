"""What a customer thought of an answer. It is kept on the message, and erased with it."""

from uuid import UUID

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Outcome
from countersign_gateway.conversations.transcript import Rating
from countersign_gateway.tables import messages

ANSWERS = (
    Outcome.ANSWERED,
    Outcome.ORDER_STATUS,
    Outcome.REFUND_STATUS,
    Outcome.REFUND_DECLINED,
    Outcome.REQUEST_DECLINED,
)
RATEABLE = (*ANSWERS, Outcome.SUGGESTED)


async def rate(
    db: AsyncConnection, conversation_id: UUID, message_id: UUID, rating: Rating | None
) -> bool:
    """False if the conversation has no such answer."""
    row = messages.c
    answer = update(messages).where(
        row.id == message_id, row.conversation_id == conversation_id, row.outcome.in_(RATEABLE)
    )
    return await db.scalar(answer.values(rating=rating).returning(row.id)) is not None
