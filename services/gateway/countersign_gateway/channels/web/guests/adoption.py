"""A guest who has proved an address keeps their conversations, and is answered at last."""

from datetime import timedelta

from sqlalchemy import func, select, update

from countersign_contracts.conversation import Customer, Outcome
from countersign_contracts.language import _, speaking
from countersign_gateway.conversations import transcript, turn_store
from countersign_gateway.conversations.turns import Turns
from countersign_gateway.masking import Masked
from countersign_gateway.tables import conversations
from countersign_gateway.tables import turns as stored_turns
from countersign_runtime.store.database import UnitOfWork

STILL_WANTED = timedelta(hours=1)


async def adopt(work: UnitOfWork, turns: Turns, guest: str, customer: Customer) -> None:
    theirs = update(conversations).filter_by(customer_email=guest)
    await work.db.execute(theirs.values(customer_email=customer.email, reply_to=None))

    latest_put_off = await work.db.scalar(
        select(stored_turns.c.id)
        .filter_by(customer_email=guest, outcome=Outcome.NEEDS_SIGN_IN)
        .where(stored_turns.c.created_at > func.now() - STILL_WANTED)
        .order_by(stored_turns.c.created_at.desc())
        .limit(1)
    )
    asked = await turn_store.get(work.db, latest_put_off) if latest_put_off else None
    conversation = asked and await transcript.find(work.db, asked.conversation_id, lock=True)
    if not (asked and conversation and conversation.is_chat_of(customer.email)):
        return
    # A guest's token can prove an address again, and that must not ask the question again.
    await work.db.execute(
        update(stored_turns)
        .filter_by(customer_email=guest, outcome=Outcome.NEEDS_SIGN_IN)
        .values(customer_email=customer.email, idempotency_key=None)
    )
    if not conversation.held:
        with speaking(conversation.language):
            shown = _("I have confirmed my email address.")
        words = Masked(asked.text)
        await turns.add(
            work, conversation, customer, words, submission=asked.submission, shown_as=shown
        )
