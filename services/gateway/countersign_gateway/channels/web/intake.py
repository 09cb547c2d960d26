"""Lets a chat message in, or refuses it. What is refused is never masked, since that is costly."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from uuid import UUID

from sqlalchemy import Executable, bindparam, func, literal_column, select
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.base import now
from countersign_contracts.conversation import Customer
from countersign_contracts.language import spoken
from countersign_gateway.channels.web.quotes import Mistake, Quotes
from countersign_gateway.channels.web.settings import WebSettings
from countersign_gateway.conversations import transcript, turn_store
from countersign_gateway.conversations.submission import Submission
from countersign_gateway.conversations.transcript import CHAT, Conversation
from countersign_gateway.conversations.turn_store import StoredTurn
from countersign_gateway.conversations.turns import Turns
from countersign_gateway.identity.tokens import Visitor
from countersign_gateway.masking import Masked
from countersign_gateway.masking.masker import Masker
from countersign_gateway.quotas import HOUR, Quota
from countersign_gateway.tables import conversations, turns
from countersign_runtime.http.throttle import Throttle
from countersign_runtime.store.database import Database


class Refusal(Enum):
    NO_SUCH_CONVERSATION = auto()
    KEY_USED_FOR_ANOTHER_MESSAGE = auto()


@dataclass(frozen=True)
class RateLimited:
    wait: timedelta


Verdict = StoredTurn | Refusal | RateLimited | Mistake

_EMAIL = bindparam("email", type_=turns.c.customer_email.type)
_LOCK_CUSTOMER = select(func.pg_advisory_xact_lock(func.hashtextextended(_EMAIL, 0)))
_WITH_KEY = select(turns.c.id).filter_by(customer_email=_EMAIL, idempotency_key=bindparam("key"))
_NTH_LATEST = (
    select(turns.c.created_at)
    .filter_by(customer_email=_EMAIL)
    .order_by(turns.c.created_at.desc())
    .offset(bindparam("newer"))
    .limit(literal_column("1"))
)
_CONVERSATION = select(func.jsonb_build_array(*conversations.c["held", "language"])).filter_by(
    id=bindparam("conversation"), customer_email=_EMAIL, channel=CHAT
)
_EARLIER = _WITH_KEY.scalar_subquery(), _NTH_LATEST.scalar_subquery()
_LOOK = select(*_EARLIER, _CONVERSATION.scalar_subquery())
_LOOK_AND_LOCK = select(*_EARLIER, _CONVERSATION.with_for_update(key_share=True).scalar_subquery())


class Intake:
    def __init__(
        self,
        database: Database,
        turns: Turns,
        masker: Masker,
        quotes: Quotes,
        settings: WebSettings,
    ) -> None:
        per_minute = settings.rate_limit_per_minute
        self._database, self._turns, self._masker = database, turns, masker
        self._quotes, self._per_minute = quotes, per_minute
        self._of_network = Quota("messages of a network", settings.guest_messages_per_hour, HOUR)
        # A masked message's repeat must be masked to be compared, and leaves no turn to count.
        self._masked_repeats = Throttle(per_minute)

    async def accept(
        self,
        visitor: Visitor,
        said: str | Submission,
        conversation_id: UUID | None,
        key: str | None,
    ) -> Verdict:
        customer, network = visitor.customer, visitor.network
        email, form = customer.email, None if isinstance(said, str) else said
        async with self._masker.one_at_a_time(email):
            async with self._database.reading() as db:
                found = await self._look(db, _LOOK, email, conversation_id, key)
            if isinstance(found, StoredTurn) and found.masked:
                if self._per_minute and (wait := self._masked_repeats.hit(email)):
                    return RateLimited(timedelta(seconds=wait))
            elif isinstance(found, Verdict):
                return _verdict(found, said, conversation_id)
            if network and (busy := await self._count_against(network)):
                return RateLimited(busy)
            masked = await self._as_stored(customer, said)
            if isinstance(masked, Mistake):
                return masked
            async with self._database.transaction() as work:
                # Again, and under a lock, because another replica may have let one in.
                await work.db.execute(_LOCK_CUSTOMER, {"email": email})
                found = await self._look(work.db, _LOOK_AND_LOCK, email, conversation_id, key)
                if isinstance(found, Verdict):
                    return _verdict(found, form or masked.text, conversation_id)
                conversation = found or await transcript.start(work.db, email, spoken())
                return await self._turns.add(
                    work, conversation, customer, masked, key, submission=form, network=network
                )

    async def _count_against(self, network: str) -> timedelta | None:
        async with self._database.transaction() as work:
            return await self._of_network.use(work.db, network)

    async def _as_stored(self, customer: Customer, said: str | Submission) -> Masked | Mistake:
        if isinstance(said, str):
            return await self._masker.mask(customer, said)
        words = await self._quotes.in_words(customer, said)
        return words if isinstance(words, Mistake) else Masked(words)

    async def _look(
        self, db: AsyncConnection, query: Executable, email: str, id: UUID | None, key: str | None
    ) -> Verdict | Conversation | None:
        """The turn that has the key, a refusal, or else the conversation if one was named."""
        values = {"email": email, "key": key, "conversation": id}
        found = await db.execute(query, values | {"newer": max(0, self._per_minute - 1)})
        with_key, oldest_counted, state = found.one()
        if with_key and (earlier := await turn_store.get(db, with_key)):
            return earlier
        if self._per_minute and oldest_counted:
            wait = oldest_counted + timedelta(minutes=1) - now()
            if wait > timedelta():
                return RateLimited(wait)
        if id is None:
            return None
        return Conversation(id, email, *state) if state else Refusal.NO_SUCH_CONVERSATION


def _verdict(obstacle: Verdict, said: str | Submission, conversation: UUID | None) -> Verdict:
    if not isinstance(obstacle, StoredTurn):
        return obstacle
    is_same = said == (obstacle.submission or obstacle.text)
    is_repeat = is_same and conversation in (None, obstacle.conversation_id)
    return obstacle if is_repeat else Refusal.KEY_USED_FOR_ANOTHER_MESSAGE
