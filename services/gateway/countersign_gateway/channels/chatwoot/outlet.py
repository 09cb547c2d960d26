"""Posts to Chatwoot, in order for each conversation, from calls stored with their cause."""

import re
from typing import Any
from uuid import UUID

import httpx2

from countersign_contracts.base import derived_id
from countersign_contracts.conversation import Priority, Speaker
from countersign_contracts.language import speaking
from countersign_contracts.team import AttentionRequested, HandoffRequested
from countersign_gateway.channels.chatwoot import threads
from countersign_gateway.channels.chatwoot.payload import OUR_MARK
from countersign_gateway.channels.chatwoot.settings import ChatwootSettings
from countersign_gateway.channels.chatwoot.threads import Link, Owner
from countersign_gateway.conversations import transcript
from countersign_gateway.conversations.transcript import Conversation, Message
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database, UnitOfWork
from countersign_runtime.store.deliveries import Backoff, Deliveries, Delivery, GiveUp

# Chatwoot renders what we post as a Liquid template, and then as Markdown with mentions.
_SYNTAX = re.compile(r"(?<=\{)(?=[{%])|(?<=\])(?=\()|(?<=mention:)(?=//)")


def as_text(content: str) -> str:
    return _SYNTAX.sub("\u200b", content)


class Outlet:
    def __init__(self, service: Service, database: Database, settings: ChatwootSettings) -> None:
        self._database, self._dry_run = database, settings.chatwoot_dry_run
        token = settings.chatwoot_api_token.get_secret_value()
        self._client = httpx2.AsyncClient(
            base_url=str(settings.chatwoot_url),
            # Both spellings, because nginx drops the documented one by default.
            headers={"api_access_token": token, "Api-Access-Token": token},
            timeout=20,
        )
        service.on_stop.append(self._client.aclose)
        backoff, give_up = Backoff(settings.first_retry_seconds, 60), GiveUp(20, _tell_the_team)
        self._queue = Deliveries(service, database, threads.CHATWOOT, self._post, backoff, give_up)

    async def send(self, work: UnitOfWork, conversation: Conversation, message: Message) -> None:
        replies = message.turn_id is not None
        opens = message.approval_id or any(each.approval_id for each in message.requests)
        silenced = replies and conversation.held and not opens
        if silenced or message.role is Speaker.CUSTOMER:
            return
        with speaking(conversation.language):
            text = message.as_plain_text()
        await self._add(
            work, conversation.id, message.id, content=text, private=False, replies=replies
        )

    async def hand_off(
        self, work: UnitOfWork, conversation: Conversation, event: HandoffRequested
    ) -> None:
        talk, handoff = event.conversation_id, event.handoff
        if event.follow_up:
            link = await threads.of_conversation(work.db, talk)
            if link and link.owner is Owner.AGENT:
                work.emit(event)  # the person who holds it is in our console, not in Chatwoot
            return
        closest = ", ".join(dict.fromkeys(article.title for article in handoff.closest_articles))
        lines = [
            f"Handed over ({handoff.priority}): {handoff.reason.replace('_', ' ')}.",
            handoff.detail,
            "Not signed in, so the contact's address is not proved."
            if event.customer.is_guest
            else f"Signed in as {event.customer.email}.",
            f"The customer wrote: {event.message[:1000]}",
            closest and f"Closest articles: {closest}",
        ]
        await self._add(work, talk, event.id, content="\n".join(filter(None, lines)), private=True)
        await self.open_for_the_team(work, talk, derived_id(event.id, "open"))
        current = await transcript.find(work.db, talk)
        conversation.held = current is not None and current.held

    async def open_for_the_team(self, work: UnitOfWork, talk: UUID, id: UUID) -> None:
        if self._dry_run:
            return
        link = await threads.of_conversation(work.db, talk)
        if link and link.owner is not Owner.PERSON:
            await threads.give_to(work.db, talk, Owner.HANDING_OVER)
        await self._add(work, talk, id, status="open")

    async def _add(self, work: UnitOfWork, talk: UUID, id: UUID, **body: Any) -> None:
        await self._queue.add(work, id, str(talk), body)

    async def _post(self, delivery: Delivery) -> None:
        talk, body = UUID(delivery.key), delivery.body
        async with self._database.reading() as db:
            link = await threads.of_conversation(db, talk)
            # Posting twice makes two messages, but a lost response still leaves an echo.
            posted = (
                link and delivery.attempts > 1 and await threads.was_echoed(db, link, delivery.id)
            )
        if link is None or posted:
            return None
        if "status" in body:
            return await self._open(link)
        # A person may have spoken since the reply was written.
        overtaken = body.get("replies") and link.owner is Owner.PERSON
        unsent = not body["private"] and (self._dry_run or overtaken or link.retired)
        heading = "Not sent to the customer:\n" if unsent else ""
        if unsent and link.retired and not self._dry_run:
            heading = "Not sent, because the reader here has not proved to be its customer:\n"
            await self._call(link, "toggle_status", {"status": "open"})
        message = {
            "content": as_text(heading + body["content"]),
            "message_type": "outgoing",
            "private": bool(body["private"] or unsent),
            "content_attributes": {OUR_MARK: str(delivery.id)},
        }
        return await self._call(link, "messages", message)

    async def _open(self, link: Link) -> None:
        if link.owner is Owner.AGENT:
            return  # it was resolved while this waited
        await self._call(link, "toggle_status", {"status": "open"})
        async with self._database.transaction() as work:
            await transcript.find(work.db, link.conversation_id, lock=True)
            current = await threads.of_conversation(work.db, link.conversation_id)
            if current and current.owner is Owner.HANDING_OVER:
                await threads.give_to(work.db, link.conversation_id, Owner.TEAM)

    async def _call(self, link: Link, action: str, body: dict[str, Any]) -> None:
        path = f"/api/v1/accounts/{link.account}/conversations/{link.number}/{action}"
        try:
            status = (await self._client.post(path, json=body)).status_code
        except httpx2.HTTPError as error:
            raise NotYet(f"Chatwoot could not be reached: {type(error).__name__}") from None
        if status >= 500 or status in (408, 429):
            raise NotYet(f"Chatwoot answered {status}")
        if status >= 300:
            raise Unacceptable(f"Chatwoot answered {status}; check its address and the API token")


async def _tell_the_team(work: UnitOfWork, delivery: Delivery, reason: str) -> None:
    if link := await threads.of_conversation(work.db, UUID(delivery.key)):
        what = "be opened for the team" if "status" in delivery.body else "be sent a message"
        work.emit(
            AttentionRequested(
                id=derived_id(link.conversation_id, f"undelivered since {link.changed_at}"),
                conversation_id=link.conversation_id,
                reason="chatwoot_failed",
                priority=Priority.P1,
                note=f"Chatwoot conversation {link.number} could not {what}. {reason}.",
            )
        )
