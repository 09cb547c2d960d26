"""Hands one mail to the shop's mail server."""

from typing import Any

import aiosmtplib

from countersign_gateway.mail.message import Mail, as_bytes, mailbox
from countersign_gateway.mail.server import AccessToken, MailServer
from countersign_runtime.failures import NotYet, Unacceptable

TIMEOUT_SECONDS = 60


class Smtp:
    """Signs in with OAuth2 if it is given `access_token`, and otherwise with any password."""

    def __init__(
        self, server: MailServer, sender: tuple[str, str], access_token: AccessToken | None = None
    ) -> None:
        self._server, self._access_token = server, access_token
        self._name, self.sender = sender

    async def send(self, mail: Mail) -> None:
        """Raises Unacceptable if this mail can never go, and NotYet if it may later."""
        try:
            recipient = mailbox(mail.to)
        except ValueError:
            raise Unacceptable("Its address cannot receive mail") from None
        try:
            await self._hand_over(recipient, as_bytes(mail, self._name, self.sender))
        except aiosmtplib.SMTPRecipientsRefused as error:
            raise _refusal("the address", error.recipients[0].code) from None
        except aiosmtplib.SMTPDataError as error:
            raise _refusal("the mail", error.code) from None
        except (aiosmtplib.SMTPException, OSError) as error:
            if isinstance(error, aiosmtplib.SMTPNotSupported) and not recipient.isascii():
                raise Unacceptable("The mail server takes only ASCII addresses") from None
            raise NotYet(f"COUNTERSIGN_SMTP_URL did not take the mail: {error}") from None

    async def check(self) -> None:
        """Signs in and sends nothing. Raises NotYet if it cannot."""
        try:
            async with aiosmtplib.SMTP(**self._connection()) as client:
                await client.noop()
        except (aiosmtplib.SMTPException, OSError) as error:
            raise NotYet(f"COUNTERSIGN_SMTP_URL cannot be used: {error}") from None

    async def _hand_over(self, recipient: str, message: bytes) -> None:
        await aiosmtplib.send(
            message,
            sender=mailbox(self.sender),
            recipients=[recipient],
            mail_options=[] if recipient.isascii() else ["SMTPUTF8"],
            **self._connection(),
        )

    def _connection(self) -> dict[str, Any]:
        server = self._server
        return {
            "hostname": server.host,
            "port": server.port,
            "use_tls": server.begins_with_tls,
            "start_tls": server.must_start_tls,
            "username": server.user,
            "password": None if self._access_token else server.password,
            "oauth_token_generator": self._access_token,
            "timeout": TIMEOUT_SECONDS,
        }


def _refusal(what: str, code: int) -> Exception:
    """Without the server's own words, which quote the address and would reach the log."""
    kind = Unacceptable if code >= 500 else NotYet
    return kind(f"The mail server refused {what} with {code}")
