"""Makes a turn of each mail, once. Its sender is unproven, so the turn can change nothing."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from enum import Enum
from io import BytesIO
from uuid import UUID

from sqlalchemy import exists, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.conversation import Customer, Reply
from countersign_contracts.language import ENGLISH, _, speaking
from countersign_gateway.channels import mail_text
from countersign_gateway.channels.core import Core
from countersign_gateway.channels.email import threads
from countersign_gateway.channels.email.letter import Letter
from countersign_gateway.channels.email.threads import EMAIL, Entry
from countersign_gateway.conversations import own_replies, transcript
from countersign_gateway.conversations.history import history_of
from countersign_gateway.conversations.transcript import Attachment, Conversation
from countersign_gateway.masking import Masked
from countersign_gateway.photos.album import PER_CONVERSATION, PHOTO_BYTES
from countersign_gateway.photos.cleaning import UnusablePhoto
from countersign_gateway.tables import mail_receipts, turns
from countersign_runtime.failures import NotYet


class Left(Enum):
    """Why a mail stays unread, as the team is told."""

    NEEDS_NO_REPLY = ""
    SEEMS_AUTOMATIC = "One seems automatic by its sender or subject, and was not answered."
    OLD = "One is dated over a week before it arrived, and was not answered."
    UNREADABLE = "One could not be read, or has no single sender, and was not answered."
    OVER_THE_CAP = "A sender, who may be a machine, has had all of the day's replies."
    WITH_FILES = "One was answered, but has files that are not in its conversation."
    WITH_REPLY_TO = "One was answered at its From address, but asks for replies at another."


class Inlet:
    def __init__(self, core: Core, own_addresses: Collection[str], per_day: int) -> None:
        self._database, self._turns, self._masker = core.database, core.turns, core.masker
        self._album, self._own_addresses, self._per_day = core.album, own_addresses, per_day

    async def take(self, letter: Letter) -> Left | None:
        """Each step can be repeated, and the last commits the turn with the mail's receipt."""
        if letter.is_automatic or letter.sender in self._own_addresses:
            return Left.NEEDS_NO_REPLY
        if letter.seems_automatic:
            return Left.SEEMS_AUTOMATIC
        if letter.sender is None:
            return Left.UNREADABLE
        sender = Customer(email=letter.sender)
        async with self._database.reading() as db:
            if await db.scalar(select(exists().where(mail_receipts.c.id == letter.id))):
                return Left.NEEDS_NO_REPLY
            if await _others_today(db, letter) >= self._per_day:
                return Left.OVER_THE_CAP
            parent = await threads.answered(db, sender.email, letter.ancestors)

        talk = await self._place(letter, sender, parent)
        photos = await self._keep_photos(talk, letter.files)
        words = letter.words or ""
        text = words if parent else mail_text.with_subject(letter.subject, words)
        masked = await self._masker.mask_the_start(sender, text)
        if letter.words is None:
            masked = Masked(masked.text, masked.kinds, whole=False)
        await self._add_turn(letter, talk, masked, parent, has_photos=photos > 0)

        if letter.words is None or photos < len(letter.files):
            return Left.WITH_FILES
        return Left.WITH_REPLY_TO if letter.wants_replies_elsewhere else None

    async def _place(self, letter: Letter, sender: Customer, parent: Entry | None) -> UUID:
        """In the conversation of the mail that it answers only if that is the sender's own."""
        subject = (await self._masker.mask(sender, letter.subject)).text
        async with self._database.transaction() as work:
            await threads.lock_sender(work.db, sender.email)
            if placed := await threads.get(work.db, letter.id):
                return placed.conversation_id
            talk = parent and await transcript.find(work.db, parent.conversation_id, lock=True)
            if not talk or talk.customer_email != sender.email:
                language = talk.language if talk else ENGLISH
                talk = await transcript.start(work.db, sender.email, language, EMAIL)
            entry = Entry(
                id=letter.id,
                conversation_id=talk.id,
                address=sender.email,
                message_id=letter.message_id,
                ancestors=letter.ancestors,
                subject=subject,
            )
            await threads.add(work.db, entry)
        return talk.id

    async def _keep_photos(self, talk: UUID, files: Sequence[bytes]) -> int:
        kept = 0
        for file in files[:PER_CONVERSATION]:
            with suppress(UnusablePhoto):
                if len(file) <= PHOTO_BYTES:
                    kept += isinstance(await self._album.add(talk, BytesIO(file)), Attachment)
        return kept

    async def _add_turn(
        self, letter: Letter, talk: UUID, masked: Masked, parent: Entry | None, *, has_photos: bool
    ) -> None:
        receipt = insert(mail_receipts).values(id=letter.id).on_conflict_do_nothing()
        async with self._database.transaction() as work:
            conversation = await transcript.find(work.db, talk, lock=True)
            if conversation is None:
                raise NotYet("the conversation was erased meanwhile")
            if not await work.db.scalar(receipt.returning(mail_receipts.c.id)):
                return
            with speaking(conversation.language):
                if has_photos and not masked.text and await _was_asked(work.db, conversation):
                    masked = Masked(_("Sent a photo."))
                reply = _for_a_person(masked, conversation, parent)
            await self._turns.add(
                work,
                conversation,
                Customer(email=conversation.customer_email),
                masked if masked.text else Masked("[an attachment]"),
                reply=reply,
                id=letter.id,
                proven=False,
            )


def _for_a_person(masked: Masked, conversation: Conversation, parent: Entry | None) -> Reply | None:
    if parent and parent.conversation_id != conversation.id:
        # A guest gave this address in the chat, and must not get to read what its owner writes.
        return own_replies.passed_on(
            "answer_to_a_guests_mail",
            f"It answers the mail for a guest's conversation, {parent.conversation_id}.",
        )
    return None if masked.text and masked.whole else own_replies.unreadable()


async def _was_asked(db: AsyncConnection, conversation: Conversation) -> bool:
    past = (await history_of(db, conversation, conversation.customer_email)).messages
    return bool(past and past[-1].focus and past[-1].focus.awaiting)


async def _others_today(db: AsyncConnection, letter: Letter) -> int:
    counting = select(func.count()).where(
        turns.c.customer_email == letter.sender,
        turns.c.created_at > func.now() - timedelta(days=1),
        turns.c.id != letter.id,
        ~turns.c.proven,
    )
    return await db.scalar(counting) or 0
