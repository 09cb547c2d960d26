"""The support mailbox, on a real Dovecot and a real SMTP server."""

import json
import re
from base64 import b64decode
from datetime import timedelta
from email.utils import format_datetime
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import pytest
from aiosmtpd.smtp import AuthResult
from imapclient import ANSWERED, IMAPClient

from countersign_cli.stack.ports import LOOPBACK
from countersign_contracts.base import now
from countersign_contracts.clauses import Act
from countersign_contracts.conversation import Outcome, Reply, Step, Usage
from countersign_contracts.dispatch import ProposalConfirmed
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.team import (
    AttentionRequested,
    ConditionChanged,
    HandoffRequested,
    PersonReplied,
)
from countersign_contracts.topology import GATEWAY
from countersign_gateway.channels.email import imap, poller
from countersign_gateway.photos import album
from countersign_runtime.failures import NotYet
from tests.gateway.channels.email.mails import all_is_sent, approved, mail
from tests.support import eventually, shop
from tests.support.dovecot import PASSWORD, dovecot_server
from tests.support.mail import SENDER, smtp_server
from tests.support.photos import photo
from tests.support.receiver import Receiver
from tests.support.shop import ADA, BEN, as_customer

FOLDER = "Support"


class Desk:
    """A mailbox of its own, and what the gateway has sent."""

    def __init__(self, port, sent, harness, open_chat):
        self.port, self.sent, self.harness, self._open_chat = port, sent, harness, open_chat
        self.user = uuid4().hex
        self.box = IMAPClient(LOOPBACK, port, ssl=False, timeout=30)
        self.box.login(self.user, PASSWORD)
        self.box.create_folder(FOLDER)

    async def open(self, **settings):
        usual = self.sent.settings | {"mail_poll_seconds": 0.2, "mail_unseen_seconds": 0.2}
        usual["imap_url"] = f"imap://{self.user}:{PASSWORD}@{LOOPBACK}:{self.port}/{FOLDER}"
        chat = await self._open_chat(**usual | settings, chat_url="https://support.example")
        await eventually(lambda: self.harness.sql(GATEWAY, "SELECT 1 FROM mailboxes"), 30)
        return chat

    def deliver(self, message, flags=(), at=None):
        self.box.append(FOLDER, message.as_bytes(), flags, at)
        return message

    def unread(self):
        self.box.select_folder(FOLDER, readonly=True)
        return self.box.search("UNSEEN")

    def renumber(self):
        self.box.create_folder("Copy")
        self.box.select_folder(FOLDER)
        self.box.copy(self.box.search(), "Copy")
        self.box.unselect_folder()
        self.box.delete_folder(FOLDER)
        self.box.rename_folder("Copy", FOLDER)


@pytest.fixture(scope="module")
def dovecot():
    with dovecot_server() as port:
        yield port


@pytest.fixture
async def desk(dovecot, harness, open_chat):
    async with smtp_server(auth_require_tls=False) as sent:
        desk = Desk(dovecot, sent, harness, open_chat)
        yield desk
        desk.box.shutdown()


def link_in(mail):
    return urlsplit(re.search(r"https://support\.example/\S+", mail.get_content())[0]).path


async def test_a_request_by_mail_opens_only_when_its_owner_presses_the_button(desk, harness):
    chat = await desk.open(refunds=await shop.start_refunds(harness, shop.booking()))
    browser = chat.gateway.public

    asking = desk.deliver(mail("Please do so.", subject="Cancel BK-7", Reply_To=BEN))
    turn = await chat.turn("Cancel BK-7\n\nPlease do so.")
    await harness.publish(shop.as_classified(turn))
    first = await desk.sent.mail_to(ADA)
    assert (first["Subject"], first["In-Reply-To"]) == ("Re: Cancel BK-7", asking["Message-ID"])
    assert first["Auto-Submitted"] == "auto-replied"

    saying_yes = desk.deliver(mail("Yes, go ahead\n\n> Shall I?", answering=first))
    await harness.publish(shop.as_classified(await chat.turn("Yes, go ahead"), act=Act.YES))
    second = await desk.sent.mail_to(ADA, 2)
    assert second["References"].split() == [first["Message-ID"], saying_yes["Message-ID"]]
    assert (await browser.post(link_in(first))).status_code == 410

    page = await browser.get(link_in(second))
    assert all(each in page.text for each in ("BK-7", "$120.00", "<button"))
    await harness.sql(GATEWAY, "UPDATE mail_links SET expires_at = now()")
    assert (await browser.post(link_in(second))).status_code == 410
    await harness.sql(GATEWAY, "UPDATE mail_links SET expires_at = now() + '1 day'")
    await harness.settled()
    assert await harness.events(ApprovalRequested) == []

    for _ in range(2):
        assert "you have confirmed" in (await browser.post(link_in(second))).text
    request = await harness.event(ApprovalRequested, order_id="BK-7", amount_minor=12000)
    assert "I've asked our team" in (await desk.sent.mail_to(ADA, 3)).get_content()
    await harness.publish(approved(request))
    assert "approved" in (await desk.sent.mail_to(ADA, 4)).get_content()
    assert len(await harness.events(ProposalConfirmed)) == 1
    assert [each.recipients for each in desk.sent.mails] == [[ADA]] * 4


async def test_each_new_mail_gets_one_reply_across_replicas_restarts_and_renumbering(desk):
    long_ago = now() - timedelta(days=900)
    desk.deliver(mail("Yesterday's"), at=now() - timedelta(days=1))
    replicas = [await desk.open(), await desk.open()]
    first = desk.deliver(mail("First"))
    await replicas[0].answer("First")
    await all_is_sent(desk.harness)

    for replica in replicas:
        await replica.gateway.stop()
    desk.deliver(first)
    desk.deliver(mail("While it was down"))
    desk.deliver(mail("A person answered this"), [ANSWERED])
    desk.deliver(mail("Moved from the archive"), at=long_ago)
    desk.deliver(mail("Imported", Date=format_datetime(long_ago)))
    desk.renumber()
    chat = await desk.open()
    desk.deliver(mail("Last"))
    for text in ("While it was down", "Last"):
        await chat.answer(text)
    await all_is_sent(desk.harness)

    expected = ["First", "While it was down", "Last"]
    assert [turn.text for turn in await chat.dispatched()] == expected
    replies = [each.get_content().strip() for each in desk.sent.mails]
    assert sorted(replies) == [f"Re: {text}" for text in sorted(expected)]


async def test_machines_get_no_reply_and_what_is_left_stays_unread(desk, harness):
    chat = await desk.open(mail_replies_per_day=2)

    desk.deliver(mail("Away", Auto_Submitted="auto-replied"))
    desk.deliver(mail("Ours", sender=SENDER))
    desk.deliver(mail("From two", sender=f"{ADA}, {BEN}"))
    for text in ("One", "Two", "Three"):
        desk.deliver(mail(text))
    desk.deliver(mail("Help", sender=BEN, subject="Out of office chair arrived broken"))
    desk.deliver(mail("Last", sender=BEN))
    await chat.turn("Last")

    assert [turn.text for turn in await chat.dispatched()] == ["One", "Two", "Last"]
    await eventually(lambda: desk.unread() == [1, 2, 3, 6, 7])
    for reason in ("mail_unreadable", "mail_over_the_cap", "mail_seems_automatic"):
        await harness.event(AttentionRequested, reason=reason)


async def test_a_mail_that_the_server_refuses_is_tried_again_but_not_for_ever(
    desk, harness, monkeypatch
):
    fetch, refusals = IMAPClient.fetch, {1: 1, 2: 1000}

    def refusing(client, uids, parts):
        if parts == ["BODY.PEEK[]"] and refusals.get(uids[0]):
            refusals[uids[0]] -= 1
            raise IMAPClient.Error("NO [UNAVAILABLE] Try again later")
        return fetch(client, uids, parts)

    monkeypatch.setattr(IMAPClient, "fetch", refusing)
    monkeypatch.setattr(poller, "READ_ATTEMPTS", 2)
    chat = await desk.open()

    for text in ("Refused once", "Always refused", "Last"):
        desk.deliver(mail(text))
    await chat.turn("Last")

    assert [turn.text for turn in await chat.dispatched()] == ["Refused once", "Last"]
    await harness.event(AttentionRequested, reason="mail_unreadable")


async def test_a_mailbox_that_comes_back_ends_its_ticket(desk, harness, monkeypatch):
    await desk.open()

    async def unreachable(_):
        raise NotYet("The mailbox cannot be reached")

    with monkeypatch.context() as outage:
        outage.setattr(poller, "LONGEST_OUTAGE", timedelta(0))
        outage.setattr(imap.Mailbox, "open", unreachable)
        down = (await harness.event(AttentionRequested, reason="mailbox_unreachable")).condition

    async def has_ended():
        news = [event.condition for event in await harness.events(ConditionChanged)]
        return any(down.has_ended(each.state, each.revision) for each in news)

    await eventually(has_ended)


async def test_mail_spends_only_the_guests_half_of_the_days_tokens(desk, harness):
    chat = await desk.open(tokens_per_turn=100, tokens_per_day=300)

    async def allowance(text, spending):
        desk.deliver(mail(text, BEN))
        turn, usage = await chat.turn(text), Usage(input_tokens=spending)
        step = Step(service="retriever", name="answer", latency_ms=1, usage=usage)
        await harness.publish(turn.answered(Reply(outcome=Outcome.ANSWERED, text="So."), step))
        await harness.settled()
        return turn.token_allowance

    assert await allowance("One", spending=70) == 100
    assert await allowance("Two", spending=80) == 80
    assert await allowance("Three", spending=0) == 0
    await chat.exchange("Signed in")
    assert (await chat.turn("Signed in")).token_allowance == 100


async def test_photos_join_the_turn_and_a_mail_too_large_reaches_a_person(
    desk, harness, monkeypatch
):
    monkeypatch.setattr(imap, "MAIL_BYTES", 200_000)
    chat = await desk.open()
    claim, huge = mail("It is broken"), mail("See this", BEN, "Card 4242 4242 4242 4242")
    claim.add_attachment(photo(), "application", "octet-stream", filename="IMG_1.JPG")
    claim.add_attachment(b"%PDF-1.7", "application", "pdf", filename="invoice.pdf")
    huge.add_attachment(bytes(200_000), "video", "mp4")

    desk.deliver(claim)
    desk.deliver(huge)

    assert (await chat.turn("It is broken")).photos == 1
    handoff = (await harness.event(HandoffRequested)).handoff
    assert handoff.reason == "unreadable_message"
    assert "sender is not proved" in handoff.detail
    assert "4242 4242" not in (await desk.sent.mail_to(BEN))["Subject"]
    assert desk.unread() == [1, 2]


async def test_photos_by_mail_do_not_use_up_those_of_the_chat(desk, monkeypatch):
    monkeypatch.setattr(album, "PER_DAY", 1)
    chat = await desk.open()
    for text, kept in (("One", 1), ("Two", 0)):
        forged = mail(text)
        forged.add_attachment(photo(), "image", "jpeg")
        desk.deliver(forged)
        assert (await chat.turn(text)).photos == kept

    path = f"/v1/conversations/{await chat.exchange('Hello')}/attachments"
    upload = await chat.gateway.public.post(path, files={"file": photo()}, headers=as_customer())

    assert upload.status_code == 201


async def test_an_answer_joins_only_its_senders_own_conversation(desk, harness):
    chat = await desk.open()
    adas, guests = await chat.exchange("Hello"), uuid4()
    adding = "INSERT INTO conversations (id, customer_email, reply_to) VALUES (%s, %s, %s)"
    await harness.sql(GATEWAY, adding, (guests, "visitor-1@chat.invalid", BEN))
    for id in (adas, guests):
        await harness.publish(PersonReplied(conversation_id=id, author="rae", text="Which one?"))
    to_ada, to_ben = await desk.sent.mail_to(ADA), await desk.sent.mail_to(BEN)

    desk.deliver(mail("I am not Ada", "eve@example.com", answering=to_ada))
    desk.deliver(mail("The blue one", answering=to_ada))
    desk.deliver(mail("I never wrote to you", BEN, answering=to_ben))

    eves, own = await chat.turn("I am not Ada"), await chat.answer("The blue one")
    assert (eves.conversation_id != adas, eves.history) == (True, ())
    assert (own.conversation_id, own.proven) == (adas, False)
    assert "Re: The blue one" in (await desk.sent.mail_to(ADA, 2)).get_content()
    handoff = await harness.event(HandoffRequested, message="I never wrote to you")
    assert handoff.conversation_id != guests
    assert str(guests) in handoff.handoff.detail


@pytest.mark.parametrize(
    ("grant", "form"),
    [
        ({"mail_oauth_refresh_token": "r"}, {"grant_type": "refresh_token", "refresh_token": "r"}),
        (
            {"mail_oauth_tenant": "shop.example"},
            {"grant_type": "client_credentials", "scope": "https://outlook.office365.com/.default"},
        ),
    ],
    ids=["google", "microsoft"],
)
async def test_oauth2_signs_in_to_both_servers_and_a_refusal_is_named(desk, grant, form):
    async def auth_XOAUTH2(_server, arguments):
        expected = f"user={desk.user}\1auth=Bearer {PASSWORD}\1\1"
        return AuthResult(success=b64decode(arguments[1]).decode() == expected, handled=False)

    desk.sent.auth_XOAUTH2 = auth_XOAUTH2
    with Receiver() as issuer:
        issuer.answer = json.dumps({"access_token": PASSWORD, "expires_in": 3600}).encode()
        chat = await desk.open(
            imap_url=f"imap://{desk.user}@{LOOPBACK}:{desk.port}/{FOLDER}",
            smtp_url=f"smtp://{desk.user}@{LOOPBACK}:{desk.sent.port}",
            mail_oauth_client_id="id",
            mail_oauth_client_secret="s",
            mail_oauth_token_url=issuer.url,
            **grant,
        )
        desk.deliver(mail("Hello"))
        await chat.answer("Hello")
        await desk.sent.mail_to(ADA)
        working = (await chat.gateway.internal.get("/mail-servers")).json()
        issuer.answer = b'{"error": "invalid_grant"}'
        revoked = (await chat.gateway.internal.get("/mail-servers")).json()

    asked = dict(parse_qsl(issuer.received[0][1].decode()))
    assert asked == {"client_id": "id", "client_secret": "s"} | form
    assert working == {"smtp": None, "imap": None}
    assert "invalid_grant" in revoked["imap"]
