"""Decides what each of Chatwoot's events means for the agent. It stores, and never waits."""

from uuid import NAMESPACE_OID, UUID, uuid4, uuid5

from countersign_contracts.base import now
from countersign_contracts.conversation import (
    AttentionRequested,
    Customer,
    Handoff,
    Priority,
    Reply,
)
from countersign_gateway import transcript
from countersign_gateway.chatwoot import threads
from countersign_gateway.chatwoot.outlet import Outlet
from countersign_gateway.chatwoot.payload import Message, StatusChange
from countersign_gateway.chatwoot.settings import ChatwootSettings
from countersign_gateway.chatwoot.threads import Link, Owner
from countersign_gateway.masking import Masked
from countersign_gateway.screen import MESSAGE_CHARACTERS, Screen
from countersign_gateway.turns import Turns
from countersign_runtime.store.database import Database, UnitOfWork

# An auto-responder says the same thing each time, or starts a new conversation each time.
MOST_REPEATS = MOST_CONVERSATIONS = 5

UNREADABLE = Reply.handing_off(
    "Thank you. I've passed that to a member of our team, who will reply here.",
    Handoff(reason="unreadable_message", detail="It is only an attachment, or too long to read."),
)


class Inlet:
    def __init__(
        self,
        database: Database,
        turns: Turns,
        screen: Screen,
        outlet: Outlet,
        settings: ChatwootSettings,
    ) -> None:
        self._database, self._turns, self._screen, self._outlet = database, turns, screen, outlet
        self._trust_email = settings.chatwoot_trust_email
        self._dry_run, self._per_hour = (
            settings.chatwoot_dry_run,
            settings.chatwoot_replies_per_hour,
        )

    async def take_message(self, message: Message) -> None:
        if not (message.is_from_customer or message.is_public_word_of_staff or message.our_id):
            return
        masked = Masked("")
        if message.is_from_customer:
            # With room to spare, so that the cut cannot fall inside a card number.
            masked = await self._screen.mask(
                self._customer(message), message.text[: 2 * MESSAGE_CHARACTERS]
            )
        async with self._database.transaction() as work:
            link = await threads.lock(work.db, message, self._customer(message))
            if not await threads.is_new(work.db, link, message, masked.text):
                return
            talk = link.conversation_id
            if message.is_public_word_of_staff and not self._dry_run:
                await threads.give_to(work.db, talk, Owner.PERSON)
                await self._turns.leave_to_a_person(work, talk)
            elif message.is_from_customer and await self._is_ours(work, link, message):
                await self._answer(work, talk, message, masked)
            elif message.is_from_customer and message.conversation.status == "pending":
                # Not ours to answer, and yet outside the team's open queue.
                await self._outlet.open_for_the_team(work, talk, uuid4())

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

    def _customer(self, message: Message) -> Customer:
        return message.customer(trust_email=self._trust_email)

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

    async def _answer(self, work: UnitOfWork, talk: UUID, message: Message, masked: Masked) -> None:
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
            if 0 < len(message.text) <= MESSAGE_CHARACTERS:
                await self._turns.add(work, conversation, self._customer(message), masked)
            else:
                shown = Masked(masked.text[:MESSAGE_CHARACTERS] or "[an attachment]", masked.kinds)
                await self._turns.add(
                    work, conversation, self._customer(message), shown, reply=UNREADABLE
                )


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
