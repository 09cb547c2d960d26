"""Drops what customers wrote, when the gateway has. Approvals and the audit log stay."""

from sqlalchemy import delete, func, update

from countersign_approvals.tables import drafts, tickets
from countersign_approvals.ticket import QUOTING
from countersign_approvals.work import CLOCK, OPERATOR, Work
from countersign_contracts.conversation import ConversationsErased
from countersign_runtime.store.deliveries import deliveries
from countersign_runtime.store.forgetting import forget_sent


async def erase(event: ConversationsErased, work: Work) -> None:
    erased = event.conversation_ids
    await work.db.execute(delete(drafts).where(drafts.c.conversation_id.in_(erased)))
    theirs, is_task = tickets.c.conversation_id.in_(erased), tickets.c.turn_id.is_(None)
    await work.db.execute(delete(tickets).where(theirs, ~is_task))
    # A task is about money, so it stays, without the messages that were added to it.
    before_messages = func.split_part(tickets.c.note, QUOTING, 1)
    await work.db.execute(update(tickets).where(theirs).values(note=before_messages))
    unsent = deliveries.c.key.in_([str(id) for id in event.conversation_ids])
    await work.db.execute(delete(deliveries).where(unsent))
    await forget_sent(work.db, event.conversation_ids)
    actor, why = (
        (OPERATOR, "On request") if event.on_request else (CLOCK, "Past the retention period")
    )
    await work.record(
        actor, "conversations.erased", event.id, why, count=len(event.conversation_ids)
    )
