"""Forgets conversations, on request or with age. Orders, decisions and payouts are elsewhere."""

from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, func, select, union

from countersign_contracts.conversation import ConversationsErased
from countersign_gateway.mail.mailer import forget_mail_to
from countersign_gateway.tables import conversations, mail_threads, messages, turns
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import deliveries
from countersign_runtime.store.forgetting import forget_sent

AT_ONCE = 500


async def erase_customer(database: Database, email: str) -> int:
    async with database.transaction() as work:
        await forget_mail_to(work, email)
    # By their turns too, since an old Chatwoot conversation may hold several people's.
    wrote_in = select(turns.c.conversation_id).where(turns.c.customer_email == email)
    named = (conversations.c.customer_email == email) | (conversations.c.reply_to == email)
    # A guest may have left or confirmed another address since.
    mailed_in = select(mail_threads.c.conversation_id).where(mail_threads.c.address == email)
    theirs = union(wrote_in, mailed_in, select(conversations.c.id).where(named))
    return await _erase(database, conversations.c.id.in_(theirs), on_request=True)


async def erase_old(database: Database, days: int) -> None:
    cutoff = func.now() - timedelta(days=days)
    recent = exists().where(
        messages.c.conversation_id == conversations.c.id, messages.c.created_at > cutoff
    )
    await _erase(database, (conversations.c.created_at < cutoff) & ~recent, on_request=False)


async def _erase(database: Database, which: ColumnElement[bool], *, on_request: bool) -> int:
    some = select(conversations.c.id).where(which).limit(AT_ONCE).correlate(None)
    erasing = (
        delete(conversations).where(conversations.c.id.in_(some)).returning(conversations.c.id)
    )
    erased = 0
    while True:
        async with database.transaction() as work:
            ids = tuple(await work.db.scalars(erasing))
            if not ids:
                return erased
            await work.db.execute(delete(deliveries).where(deliveries.c.key.in_([*map(str, ids)])))
            await forget_sent(work.db, ids)
            work.emit(ConversationsErased(conversation_ids=ids, on_request=on_request))
        erased += len(ids)
