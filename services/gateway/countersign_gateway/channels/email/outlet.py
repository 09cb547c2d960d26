"""Mails a conversation's messages, in its thread, and only ever to its own address."""

from collections.abc import Sequence
from uuid import UUID, uuid4

from countersign_contracts.conversation import Outcome, Speaker
from countersign_contracts.language import _, speaking
from countersign_contracts.team import HandoffRequested
from countersign_gateway.channels.email import links, threads
from countersign_gateway.channels.email.letter import shortened
from countersign_gateway.channels.email.links import Link
from countersign_gateway.channels.email.settings import EmailSettings
from countersign_gateway.channels.email.threads import Entry
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.messenger import hand_to_the_console
from countersign_gateway.conversations.submission import Confirmation
from countersign_gateway.conversations.transcript import Conversation, Message
from countersign_gateway.mail.mailer import Mailer
from countersign_gateway.mail.message import Mail
from countersign_runtime.store.database import UnitOfWork


class Outlet:
    def __init__(self, mailer: Mailer, settings: EmailSettings) -> None:
        self._mailer = mailer
        self._site = str(settings.chat_url or "").rstrip("/")
        self._takes_answers = settings.imap_url is not None

    async def send(self, work: UnitOfWork, conversation: Conversation, message: Message) -> None:
        if message.role is not Speaker.CUSTOMER:
            parent = await threads.get(work.db, message.turn_id) if message.turn_id else None
            await self.mail(work, conversation, conversation.customer_email, [message], parent)

    async def hand_off(
        self, work: UnitOfWork, conversation: Conversation, event: HandoffRequested
    ) -> None:
        await hand_to_the_console(work, conversation, event)

    async def mail(
        self,
        work: UnitOfWork,
        conversation: Conversation,
        address: str,
        messages: Sequence[Message],
        answering: Entry | None = None,
    ) -> None:
        id, parent = uuid4(), answering or await threads.last_in(work.db, conversation.id, address)
        with speaking(conversation.language):
            subject = _reply_subject(parent) if parent else _("About your message to us")
            paragraphs = [message.as_plain_text() for message in messages]
            if answering:
                paragraphs += await self._advice(work, conversation, messages[-1], id)
            elif conversation.channel == transcript.CHAT:
                paragraphs.append(self._how_to_answer())

        headers = {"X-Auto-Response-Suppress": "All"}
        if answering:
            headers["Auto-Submitted"] = "auto-replied"
        ancestors: tuple[str, ...] = ()
        if parent and parent.message_id:
            ancestors = shortened([*parent.ancestors, parent.message_id])
            headers |= {"In-Reply-To": parent.message_id, "References": " ".join(ancestors)}
        entry = Entry(
            id=id,
            conversation_id=conversation.id,
            address=address,
            message_id=self._mailer.message_id(id),
            ancestors=ancestors,
            subject=subject,
        )
        await threads.add(work.db, entry)
        text = "\n\n".join(paragraphs)
        mail = Mail(id=id, to=address, subject=subject, text=text, headers=headers)
        await self._mailer.queue(work, mail, conversation.id)

    async def _advice(
        self, work: UnitOfWork, conversation: Conversation, reply: Message, mail_id: UUID
    ) -> list[str]:
        """What works differently by mail."""
        if reply.outcome is Outcome.ORDER_NOT_FOUND:
            return [_("By mail, I can see only the orders that were placed with this address.")]
        focus = await transcript.focus_of(work.db, reply.id)
        if not (focus and focus.proposal):
            return []
        proposal = Confirmation(text=focus.proposal, focus=focus, language=conversation.language)
        link = Link(conversation_id=conversation.id, mail_id=mail_id, proposal=proposal)
        path = await links.issue(work.db, link)
        return [
            _("To go ahead, open this link and press the button. A reply by mail is not enough."),
            self._site + path,
            _(
                "The link works once, for {days} days. If you did not write to us, ignore this "
                "mail, and nothing will change."
            ).format(days=links.LIFETIME.days),
        ]

    def _how_to_answer(self) -> str:
        if self._takes_answers:
            return _("You can answer this mail, or go back to the chat.")
        return _("To answer, please go back to the chat.")


def _reply_subject(parent: Entry) -> str:
    subject = parent.subject or _("About your message to us")
    return subject if subject.lower().startswith("re:") else f"Re: {subject}"
