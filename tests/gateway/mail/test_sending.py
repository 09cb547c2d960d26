from datetime import timedelta
from uuid import uuid4

import pytest
from aiosmtpd.smtp import AuthResult
from sqlalchemy import func, update

from countersign_contracts.conversation import Customer
from countersign_contracts.team import AttentionRequested
from countersign_contracts.topology import GATEWAY
from countersign_gateway.conversations.erasure import erase_customer
from countersign_gateway.mail.mailer import Mailer
from countersign_gateway.mail.message import Mail, mailbox
from countersign_gateway.mail.server import MailServer
from countersign_gateway.mail.settings import MailSettings
from countersign_gateway.mail.smtp import Smtp
from countersign_gateway.settings import GatewaySettings
from countersign_runtime.failures import NotYet, Unacceptable
from countersign_runtime.service import Service
from countersign_runtime.store.database import Database
from countersign_runtime.store.deliveries import Backoff, deliveries
from tests.support.mail import SENDER, smtp_server
from tests.support.shop import ADA, BEN, JWT_SECRET


@pytest.fixture
async def inbox():
    async with smtp_server() as inbox:
        yield inbox


def smtp(inbox, account=""):
    return Smtp(MailServer.at(f"smtp://{account}127.0.0.1:{inbox.port}", "smtp"), ("Café", SENDER))


def mail(to=ADA, subject="Hello", **fields):
    return Mail(id=uuid4(), to=to, subject=subject, text="Grüße\n.\nBye", **fields)


async def replica(harness, inbox):
    parts = []

    def build(settings):
        service = Service(GATEWAY, settings)
        database = Database(service, settings)
        parts.extend([database, Mailer(service, database, smtp(inbox), Backoff(0.01))])
        return service

    unused = {"refunds_url": "-", "refunds_token": "-", "jwt_secret": JWT_SECRET}
    await harness.start(GATEWAY, GatewaySettings, build, **unused)
    return parts


@pytest.mark.parametrize(
    "subject",
    [
        "Hi\r\nBcc: eve@example.com",
        "=?utf-8?q?a=0D=0ABcc:_eve@example.com?=",
        "Größe " * 40,
        "x" * 2000,
    ],
    ids=["line break", "encoded word", "accents", "long"],
)
async def test_a_subject_stays_text(inbox, subject):
    parents = " ".join(f"<{number}{'a' * 120}@example.com>" for number in range(12))

    await smtp(inbox).send(mail(subject=subject, headers={"References": parents}))

    [got] = inbox.mails
    assert got["Subject"].strip() == " ".join(subject.split())
    assert (got["Bcc"], got.recipients, got["References"]) == (None, [ADA], parents)
    assert got["From"] == f"Café <{SENDER}>"
    assert got.get_content().splitlines() == ["Grüße", ".", "Bye"]


async def test_only_one_plain_address_is_mailed(inbox):
    for address in (f"{ADA},{BEN}", f"ada<{BEN}>", "visitor-1@chat.invalid", "ada@a..b"):
        with pytest.raises(Unacceptable):
            await smtp(inbox).send(mail(address))
    await smtp(inbox).send(mail("zoë@bücher.example"))

    assert [got.recipients for got in inbox.mails] == [["zoë@xn--bcher-kva.example"]]


@pytest.mark.parametrize(
    ("domain", "in_ascii"),
    [
        ("straße.example", "xn--strae-oqa.example"),
        ("βόλος.example", "xn--nxasmm1c.example"),
        ("Bücher.example", "xn--bcher-kva.example"),
    ],
)
def test_a_domain_never_becomes_someone_elses(domain, in_ascii):
    assert mailbox(Customer(email=f"ada@{domain}").email) == f"ada@{in_ascii}"


async def test_it_signs_in_with_the_password_in_the_url():
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given == (b"help@shop.example", b"p@ss/1"), handled=False)

    async with smtp_server(authenticator=check, auth_require_tls=False) as inbox:
        with pytest.raises(NotYet, match="535"):
            await smtp(inbox, "help@shop.example:wrong@").send(mail())
        await smtp(inbox, "help@shop.example:p@ss%2F1@").send(mail())

    assert len(inbox.mails) == 1


async def test_nothing_goes_in_the_clear_beyond_loopback(inbox, monkeypatch):
    assert MailServer.at("smtp://mail.example.com", "smtp").must_start_tls
    monkeypatch.setattr(MailServer, "must_start_tls", True)

    with pytest.raises(NotYet, match="STARTTLS"):
        await smtp(inbox).send(mail())


@pytest.mark.parametrize(
    ("url", "sender", "cause"),
    [
        ("smtp://me:12/3@mail.example.com", SENDER, "%2F"),
        ("mail.example.com:587", SENDER, "smtps://"),
        ("smtp://mail.example.com", "", "MAIL_FROM"),
    ],
)
def test_a_wrong_setting_is_named(url, sender, cause):
    with pytest.raises(ValueError, match=cause):
        MailSettings(smtp_url=url, mail_from=sender)


async def test_queued_mail_goes_once_and_in_order_despite_refusals(harness, inbox):
    (database, mailer), _ = await replica(harness, inbox), await replica(harness, inbox)
    inbox.refusals += ["550 No", "451 Later", "451 Later"]
    refused, erased, *wanted = mail(), mail(BEN), mail(), mail()
    conversation = uuid4()

    async with database.transaction() as work:
        for each in (refused, *wanted):
            await mailer.queue(work, each, conversation)

    await inbox.mail_to(ADA, 2)
    assert [got["Message-ID"] for got in inbox.mails] == [mailer.message_id(m.id) for m in wanted]
    assert "550" in (await harness.event(AttentionRequested, reason="mail_failed")).note

    in_an_hour = update(deliveries).values(due_at=func.now() + timedelta(hours=1))
    async with database.transaction() as work:
        await mailer.queue(work, erased, conversation)
        await mailer.queue(work, mail(), conversation)
        await work.db.execute(in_an_hour.filter_by(id=erased.id))
    await erase_customer(database, BEN)

    await inbox.mail_to(ADA, 3)
    assert len(inbox.mails) == 3
