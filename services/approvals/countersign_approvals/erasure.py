"""Drops what customers wrote, when the gateway has. Approvals and the audit log stay."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from sqlalchemy import delete, func, update

from countersign_approvals.tables import drafts, notes, tickets
from countersign_approvals.tickets import ticketing
from countersign_approvals.tickets.ticket import QUOTING, REPLY_NOT_DELIVERED
from countersign_approvals.unit_of_work import CLOCK, OPERATOR, Work
from countersign_contracts.conversation import ConversationsErased
from countersign_contracts.team import DraftProposed, HandoffRequested
from countersign_runtime.store.deliveries import deliveries
from countersign_runtime.store.forgetting import forget_sent, was_erased

Quoting = TypeVar("Quoting", HandoffRequested, DraftProposed)


def unless_erased(
    handler: Callable[[Quoting, Work], Awaitable[None]],
) -> Callable[[Quoting, Work], Awaitable[None]]:
    """Each subject has its own consumer, so an erasure can overtake what was sent before it."""

    async def handle(event: Quoting, work: Work) -> None:
        if not await was_erased(work.db, event.conversation_id):
            await handler(event, work)

    return handle


async def erase(event: ConversationsErased, work: Work) -> None:
    erased = event.conversation_ids
    await forget_sent(work.db, erased)
    await work.db.execute(delete(notes).where(notes.c.conversation_id.in_(erased)))
    # In this order, each step waits for work in hand that could add to what the next one removes.
    await work.db.execute(delete(drafts).where(drafts.c.conversation_id.in_(erased)))
    for conversation_id in erased:
        await ticketing.lock(work.db, conversation_id)
    await work.db.execute(delete(deliveries).where(deliveries.c.key.in_([*map(str, erased)])))
    theirs = tickets.c.conversation_id.in_(erased)
    quotes = tickets.c.turn_id.is_not(None) | (tickets.c.reason == REPLY_NOT_DELIVERED)
    await work.db.execute(delete(tickets).where(theirs, quotes))
    # Any other task may be about money, so it stays, without the messages that were added to it.
    before_messages = func.split_part(tickets.c.note, QUOTING, 1)
    await work.db.execute(update(tickets).where(theirs).values(note=before_messages, forms=[]))
    actor, why = (
        (OPERATOR, "On request") if event.on_request else (CLOCK, "Past the retention period")
    )
    await work.record(actor, "conversations.erased", event.id, why, count=len(erased))
