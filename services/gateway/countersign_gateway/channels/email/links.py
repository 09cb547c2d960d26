"""The links that confirm a proposal. Each is stored as a digest, and works once."""

import secrets
from datetime import timedelta
from hashlib import sha256
from uuid import UUID

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_gateway.conversations.submission import Confirmation
from countersign_gateway.tables import mail_links

LIFETIME = timedelta(days=3)
PATH = "/confirm/{token}"


class Link(Frozen):
    conversation_id: UUID
    mail_id: UUID
    proposal: Confirmation
    used: bool = False


async def issue(db: AsyncConnection, link: Link) -> str:
    """Its path. It takes the place of the conversation's earlier link."""
    token = secrets.token_urlsafe(24)
    await db.execute(delete(mail_links).filter_by(conversation_id=link.conversation_id, used=False))
    row = link.model_dump(mode="json") | {"digest": _digest(token)}
    await db.execute(insert(mail_links).values(**row, expires_at=func.now() + LIFETIME))
    return PATH.format(token=token)


async def find(db: AsyncConnection, token: str) -> Link | None:
    in_time = mail_links.c.expires_at > func.now()
    query = select(mail_links).filter_by(digest=_digest(token)).where(in_time)
    row = (await db.execute(query)).mappings().first()
    return Link.model_validate(row) if row else None


async def use(db: AsyncConnection, token: str) -> bool:
    """False if it has been used or replaced."""
    using = update(mail_links).filter_by(digest=_digest(token), used=False).values(used=True)
    return bool(await db.scalar(using.returning(mail_links.c.used)))


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()
