"""A real SMTP server on loopback, which keeps what it is sent."""

import asyncio
import email
import email.policy
from contextlib import asynccontextmanager

from aiosmtpd.smtp import SMTP

from tests.support import eventually

SENDER = "help@shop.example"


class Inbox:
    def __init__(self):
        self.mails = []
        self.refusals = []
        """Answers to give, one for each mail, before any is accepted."""
        self.port = None

    @property
    def settings(self):
        return {"smtp_url": f"smtp://127.0.0.1:{self.port}", "mail_from": f"Shop <{SENDER}>"}

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop(0)
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        mail.recipients = envelope.rcpt_tos
        self.mails.append(mail)
        return "250 OK"

    async def mail_to(self, address, number=1):
        async def found():
            return [mail for mail in self.mails if mail.recipients == [address]][number - 1 :]

        return (await eventually(found))[0]


@asynccontextmanager
async def smtp_server(**options):
    inbox = Inbox()
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(inbox, hostname="localhost", enable_SMTPUTF8=True, **options), "127.0.0.1", 0
    )
    inbox.port = server.sockets[0].getsockname()[1]
    try:
        yield inbox
    finally:
        server.close()
