"""Decides what each of Chatwoot's events means for the agent. It stores, and never waits."""

from contextlib import suppress
from uuid import NAMESPACE_OID, UUID, uuid4, uuid5

from countersign_contracts.base import now
from countersign_contracts.conversation import Customer, Priority
from countersign_contracts.language import speaking
from countersign_contracts.team import AttentionRequested
from countersign_gateway.channels import mail_text
from countersign_gateway.channels.chatwoot import threads
from countersign_gateway.channels.chatwoot.outlet import Outlet
from countersign_gateway.channels.chatwoot.payload import Message, StatusChange
from countersign_gateway.channels.chatwoot.settings import ChatwootSettings
from countersign_gateway.channels.chatwoot.threads import Link, Owner
from countersign_gateway.conversations import own_replies, transcript
from countersign_gateway.conversations.turns import Turns
from countersign_gateway.identity.tokens import InvalidToken, Tokens
from countersign_gateway.masking import Masked
from countersign_gateway.masking.masker import Masker
from countersign_runtime.store.database import Database, UnitOfWork

# An auto-responder says the same thing each time, or starts a new conversation each time.
MOST_REPEATS = MOST_CONVERSATIONS = 5


class Inlet:
    def __init__(
        self,
        database: Database,
        turns: Turns,
        masker: Masker,
        tokens: Tokens,
        outlet: Outlet,
        settings: ChatwootSettings,
    ) -> None:
        self._database, self._turns, self._masker = database, turns, masker
        self._tokens, self._outlet = tokens, outlet
        self._dry_run = settings.chatwoot_dry_run
        self._per_hour = settings.chatwoot_replies_per_hour

    async def take_message(self, message: Message) -> None:
        if message.is_from_customer:
            async with self._masker.one_at_a_time(message.guest.email):
                await self._take_from_customer(message)
        elif message.is_public_word_of_staff or message.our_id:
            async with self._database.transaction() as work:
                link = await threads.lock(work.db, message, message.guest)
                is_new = await threads.record(work.db, link, message, "")
                if is_new and message.is_public_word_of_staff and not self._dry_run:
                    await threads.give_to(work.db, link.conversation_id, Owner.PERSON)
                    await self._turns.leave_to_a_person(work, link.conversation_id)

    async def take_status(self, change: StatusChange) -> None:
        account = change.account.id if change.account else None
        async with self._database.transaction() as work:
            for talk in await threads.numbered(work.db, change.id, account):
                conversation = await transcript.find(work.db, talk, lock=True)
                if conversation and change.status == "resolved":
                    await threads.give_to(
                        work.db, talk, Owner.AGENT, resolved_by=change.assigned_person
                    )
                elif (
                    conversation
                    and change.status == "open"
                    and not (conversation.held or self._dry_run)
                ):
                    await threads.give_to(work.db, talk, Owner.TEAM)
                    await self._turns.leave_to_a_person(work, talk)

    async def _take_from_customer(self, message: Message) -> None:
        async with self._database.reading() as db:
            # Before `lock`, so that a late repeat cannot give the thread back to its last customer.
            if await threads.was_delivered(db, message):
                return
            over_the_cap = (await threads.traffic(db, message)).messages >= self._per_hour
            opens_the_thread = not await threads.customer_has_written(db, message)
        writer = await self._writer(message)
        waits_for_us = self._dry_run or message.conversation.status == "pending"
        masked = Masked("")
        if waits_for_us and not (over_the_cap or message.is_automatic):
            masked = await self._read(message, writer, opens_the_thread=opens_the_thread)

        async with self._database.transaction() as work:
            link = await threads.lock(work.db, message, writer)
            if not await threads.record(work.db, link, message, masked.text):
                return
            if self._dry_run:
                await threads.note_dry_run(work.db, link.conversation_id)
            if await self._is_ours(work, link, message):
                await self._answer(work, link.conversation_id, message, writer, masked)
            elif message.conversation.status == "pending":
                # Not ours to answer, and yet outside the team's open queue.
                await self._outlet.open_for_the_team(work, link.conversation_id, uuid4())

    async def _writer(self, message: Message) -> Customer:
        if token := message.conversation.token:
            with suppress(InvalidToken):
                return (await self._tokens.verify(token)).customer
        return message.guest

    async def _read(self, message: Message, writer: Customer, *, opens_the_thread: bool) -> Masked:
        text = message.text
        if message.attributes.email:
            text = await self._masker.read(text, mail_text.own_words)
            if opens_the_thread:
                text = mail_text.with_subject(message.subject, text)
        return await self._masker.mask_the_start(writer, text)

    async def _is_ours(self, work: UnitOfWork, link: Link, message: Message) -> bool:
        thread = message.conversation
        if self._dry_run:
            return True
        if thread.status != "pending" or thread.assigned_person not in (None, link.resolved_by):
            return False
        if link.owner is Owner.TEAM and message.was_sent_after(link.changed_at):
            await threads.give_to(work.db, link.conversation_id, Owner.AGENT)
            return True
        return link.owner is Owner.AGENT

    async def _answer(
        self, work: UnitOfWork, talk: UUID, message: Message, writer: Customer, masked: Masked
    ) -> None:
        traffic = await threads.traffic(work.db, message, masked.text)
        looping = (
            traffic.messages > self._per_hour
            or traffic.conversations > MOST_CONVERSATIONS
            or traffic.repeats > MOST_REPEATS
        )
        if looping or message.is_automatic:
            # Unanswered but not unseen, in case it is a person after all.
            await self._outlet.open_for_the_team(work, talk, uuid4())
            if looping:
                work.emit(_loop_alert(message, talk))
        elif conversation := await transcript.find(work.db, talk):
            with speaking(conversation.language):
                reply = None if masked.text and masked.whole else own_replies.unreadable()
            shown = masked if masked.text else Masked("[an attachment]")
            await self._turns.add(work, conversation, writer, shown, reply=reply)


def _loop_alert(message: Message, talk: UUID) -> AttentionRequested:
    return AttentionRequested(
        id=uuid5(NAMESPACE_OID, f"loop {message.sender_key} {now():%F}"),
        conversation_id=talk,
        reason="possible_auto_responder",
        priority=Priority.P3,
        note=(
            f"The sender in Chatwoot conversation {message.conversation.id} has reached the "
            "hourly cap. The agent opens their conversations for the team instead of replying."
        ),
    )
