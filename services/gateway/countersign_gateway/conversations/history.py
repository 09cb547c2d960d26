"""What a turn needs to know of its conversation's past, read in one statement."""

from sqlalchemy import Boolean, bindparam, exists, func, literal_column, select
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import HISTORY_CHARACTERS, PastMessage
from countersign_gateway.conversations.transcript import Conversation
from countersign_gateway.tables import attachments, messages, turns

HISTORY_MESSAGES = 10


class History(Frozen):
    messages: tuple[PastMessage, ...] = ()
    """The latest, oldest first, without those whose turn is still to come."""
    has_unfinished_turn: bool = False
    tokens_spent: int = 0
    photos: int = 0


_ITS_TURN = turns.c.id == messages.c.turn_id
_OURS = turns.c.conversation_id == bindparam("id")
_UNFINISHED = turns.c.state != "closed"
_LATEST = (
    select(
        *messages.c["position", "role", "outcome", "citations", "focus"],
        func.left(messages.c.text, HISTORY_CHARACTERS).label("text"),
    )
    .where(
        messages.c.conversation_id == bindparam("id"),
        ~exists().where(_OURS, _ITS_TURN, _UNFINISHED),
        # A photo is no answer, so it must not make the question before it lapse.
        ~exists().where(attachments.c.id == messages.c.id),
        # A guest, writing on after the customer's token has expired, gets only their own turns.
        bindparam("is_customer", type_=Boolean)
        | exists().where(_OURS, _ITS_TURN, turns.c.customer_email == bindparam("writer")),
    )
    .order_by(messages.c.position.desc())
    .limit(literal_column(str(HISTORY_MESSAGES)))
    .subquery()
)
_HISTORY = select(
    select(func.json_agg(aggregate_order_by(_LATEST.table_valued(), _LATEST.c.position))).label(
        "messages"
    ),
    func.bool_or(_UNFINISHED).label("has_unfinished_turn"),
    func.sum(turns.c.tokens).label("tokens_spent"),
    select(func.count()).where(attachments.c.conversation_id == bindparam("id")).label("photos"),
).where(_OURS)


async def history_of(db: AsyncConnection, conversation: Conversation, writer: str) -> History:
    if conversation.is_new:
        return History()
    is_customer = writer == conversation.customer_email
    values = {"id": conversation.id, "writer": writer, "is_customer": is_customer}
    row = (await db.execute(_HISTORY, values)).mappings().one()
    return History.model_validate({name: value for name, value in row.items() if value})
