"""One connection to the support mailbox. The library blocks, so each call runs on a thread."""

import asyncio
import socket
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from imapclient import ANSWERED, DELETED, DRAFT, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from countersign_gateway.mail.server import AccessToken, MailServer
from countersign_runtime.failures import NotYet

TIMEOUT_SECONDS = 60
MAIL_BYTES = 40 * 2**20
HEADER_BYTES = 2**17

T = TypeVar("T")


@dataclass(frozen=True)
class Numbering:
    uid_validity: int
    """When it changes, the server has numbered every mail anew."""
    last_uid: int


@dataclass(frozen=True)
class Arrival:
    uid: int
    at: datetime
    is_too_large: bool
    is_dealt_with: bool
    """By a person, in their own mail program."""


class Mailbox:
    """Its calls come one at a time, and raise NotYet. After that, `open` connects again."""

    def __init__(self, server: MailServer, access_token: AccessToken | None) -> None:
        self._server, self._access_token = server, access_token
        self.folder = server.path or "INBOX"
        self.name = f"{server.user}@{server.host}/{self.folder}"
        self._client: IMAPClient | None = None

    async def open(self) -> Numbering:
        if self._client is None:
            token = await self._access_token() if self._access_token else None
            self._client = await self._on_a_thread(self._connect)
            await self._call(lambda client: self._sign_in(client, token))
        folder = await self._call(lambda client: client.select_folder(self.folder))
        return Numbering(folder[b"UIDVALIDITY"], folder[b"UIDNEXT"] - 1)

    async def after(self, uid: int, since: datetime) -> list[int]:
        # The server compares days, in a time zone of its own.
        wanted = ["UID", f"{uid + 1}:*", "SINCE", (since - timedelta(days=1)).date()]
        found = await self._call(lambda client: client.search(wanted))
        return sorted(each for each in found if each > uid)  # `n:*` always holds the last mail

    async def arrivals(self, uids: Sequence[int]) -> list[Arrival]:
        facts = ["INTERNALDATE", "RFC822.SIZE", "FLAGS"]
        found = await self._call(lambda client: client.fetch(uids, facts))
        return [
            Arrival(
                uid,
                at=mail[b"INTERNALDATE"],
                is_too_large=mail[b"RFC822.SIZE"] > MAIL_BYTES,
                is_dealt_with=bool({ANSWERED, DELETED, DRAFT} & set(mail[b"FLAGS"])),
            )
            for uid in uids
            if b"INTERNALDATE" in (mail := found.get(uid, {}))
        ]

    async def read(self, arrival: Arrival) -> bytes | None:
        """Only the start of one that is too large. None if it is gone, or the server refuses it."""
        wanted = f"BODY.PEEK[]<0.{HEADER_BYTES}>" if arrival.is_too_large else "BODY.PEEK[]"

        def fetch(client: IMAPClient) -> bytes | None:
            try:
                mail = client.fetch([arrival.uid], [wanted]).get(arrival.uid, {})
            except IMAPClientAbortError:
                raise
            except IMAPClientError:
                return None
            return next((raw for name, raw in mail.items() if name.startswith(b"BODY[")), None)

        return await self._call(fetch)

    async def mark_read(self, uid: int) -> None:
        await self._call(lambda client: client.add_flags([uid], [SEEN], silent=True))

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(OSError):
                client.socket().shutdown(socket.SHUT_RDWR)  # frees a thread that still waits on it
            with suppress(OSError):
                client.shutdown()

    def _connect(self) -> IMAPClient:
        server = self._server
        client = IMAPClient(
            server.host,
            server.port,
            ssl=server.begins_with_tls,
            ssl_context=ssl.create_default_context() if server.begins_with_tls else None,
            timeout=TIMEOUT_SECONDS,
        )
        client.normalise_times = False
        return client

    def _sign_in(self, client: IMAPClient, token: str | None) -> None:
        user, password = self._server.user or "", self._server.password or ""
        if self._server.must_start_tls:
            client.starttls(ssl.create_default_context())
        if token:
            client.oauth2_login(user, token)
        elif (user + password).isascii():
            client.login(user, password)
        else:
            client.plain_login(user, password)

    async def _call(self, command: Callable[[IMAPClient], T]) -> T:
        if (client := self._client) is None:
            raise NotYet("The mailbox is closed")
        return await self._on_a_thread(lambda: command(client))

    async def _on_a_thread(self, call: Callable[[], T]) -> T:
        try:
            return await asyncio.to_thread(call)
        except (IMAPClientError, OSError) as error:
            await self.close()
            raise NotYet(f"COUNTERSIGN_IMAP_URL cannot be read: {error}") from None
