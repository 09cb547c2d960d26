"""Drops what customers wrote, when the gateway has. Approvals and the audit log stay."""

from sqlalchemy import delete

from countersign_approvals.waiting import SOURCES
from countersign_approvals.work import CLOCK, OPERATOR, Work
from countersign_contracts.conversation import ConversationsErased
from countersign_runtime.store.forgetting import forget_sent


async def erase(event: ConversationsErased, work: Work) -> None:
    for source in (SOURCES["tickets"], SOURCES["drafts"]):
        row = source.table.c
        # A ticket with no turn is a task about money, and quotes nobody.
        theirs = row.conversation_id.in_(event.conversation_ids) & row.turn_id.is_not(None)
        await work.db.execute(
            delete(source.table).where(theirs if event.on_request else theirs & ~source.is_waiting)
        )
    await forget_sent(work.db, event.conversation_ids)
    actor, why = (
        (OPERATOR, "On request") if event.on_request else (CLOCK, "Past the retention period")
    )
    await work.record(
        actor, "conversations.erased", event.id, why, count=len(event.conversation_ids)
    )
