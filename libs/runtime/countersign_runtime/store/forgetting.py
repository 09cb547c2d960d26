"""Takes erased conversations' words out of the outbox, where they are kept for replay."""

from collections.abc import Collection
from uuid import UUID

from sqlalchemy import cast, delete, func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.refunds import RefundEvent
from countersign_contracts.topology import CHANNELS
from countersign_runtime.store.tables import outbox

_FINANCIAL = [channel.subject for channel in CHANNELS if issubclass(channel.event, RefundEvent)]


async def forget_sent(db: AsyncConnection, conversation_ids: Collection[UUID]) -> None:
    body = cast(outbox.c.body, JSONB)
    about = func.coalesce(body["conversation_id"].astext, body["turn"]["conversation_id"].astext)
    await db.execute(
        delete(outbox).where(
            outbox.c.sent_at.is_not(None),
            outbox.c.subject.not_in(_FINANCIAL),
            about.in_([str(id) for id in conversation_ids]),
        )
    )
