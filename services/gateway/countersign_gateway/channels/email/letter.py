"""A mail that has come in. Every header of it is whatever its sender chose."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import Message
from email.parser import BytesParser
from email.policy import EmailPolicy
from typing import Self
from uuid import NAMESPACE_OID, UUID, uuid5

from countersign_contracts.base import fold_case
from countersign_gateway.channels.email import body
from countersign_gateway.channels.mail_text import SUBJECT_CHARACTERS, looks_automatic
from countersign_gateway.mail.message import mailbox

HEADER_CHARACTERS = 2000
MOST_PARTS = 500
MOST_ANCESTORS = 20

_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_ONLY_MACHINES_SET = (
    "List-Id",
    "List-Unsubscribe",
    "List-Post",
    "X-Autoreply",
    "X-Autorespond",
    "X-Failed-Recipients",
    "X-Loop",
)
# Not X-Auto-Response-Suppress, which Exchange adds to people's mail to a distribution group.
_A_MACHINE_SAYS = {
    "Auto-Submitted": re.compile(r"(?!no\b)\w"),
    "Content-Type": re.compile(r"multipart/report"),
    "Precedence": re.compile(r"bulk|list|junk|auto"),
    "Return-Path": re.compile(r"<\s*>|<?mailer-daemon\b"),
    "X-Spam-Flag": re.compile(r"yes"),
}


class _ShortHeaders(HeaderRegistry):
    """Python takes quadratic time over a header."""

    def __call__(self, name: str, value: str) -> BaseHeader:
        return super().__call__(name, value[:HEADER_CHARACTERS])


_PARSER = BytesParser(policy=EmailPolicy(header_factory=_ShortHeaders()))


@dataclass(frozen=True)
class Letter:
    id: UUID
    """The same for every copy of the mail, and never the same for two senders."""
    sender: str | None
    """None unless From is exactly one address that can be written to."""
    message_id: str | None
    ancestors: tuple[str, ...]
    """The Message-IDs of its thread, ending with the one that it answers."""
    subject: str
    written_at: datetime | None
    is_automatic: bool
    """Its headers say so."""
    seems_automatic: bool
    """A guess, from its sender or subject."""
    wants_replies_elsewhere: bool
    words: str | None
    """None if it is too large, or cannot be read."""
    files: tuple[bytes, ...]

    @classmethod
    def parse(cls, raw: bytes, *, whole: bool = True) -> Self:
        """It can take seconds, so it belongs on another thread."""
        readable = whole and raw.count(b"\n--") <= MOST_PARTS
        mail = _PARSER.parsebytes(raw, headersonly=not readable)
        words, files = _contents(mail) if readable else (None, ())
        senders, subject = _addresses(mail, "From"), _text(mail["Subject"])[:SUBJECT_CHARACTERS]
        sender = senders[0] if len(senders) == 1 and _can_be_written_to(senders[0]) else None
        message_id = next(iter(_ids(mail, "Message-ID")), None)
        written_at = getattr(mail["Date"], "datetime", None)
        ancestors = dict.fromkeys([*_ids(mail, "References"), *_ids(mail, "In-Reply-To")])
        return cls(
            id=uuid5(NAMESPACE_OID, ascii((sender, message_id or words, subject, str(written_at)))),
            sender=sender,
            message_id=message_id,
            ancestors=shortened(list(ancestors)),
            subject=subject,
            written_at=written_at and written_at.replace(tzinfo=written_at.tzinfo or UTC),
            is_automatic=_is_marked_automatic(mail),
            seems_automatic=looks_automatic(sender or "", subject),
            wants_replies_elsewhere=bool(set(_addresses(mail, "Reply-To")) - {sender}),
            words=words,
            files=files,
        )


def shortened(ancestors: list[str]) -> tuple[str, ...]:
    """The first and the latest, which are what mail programs thread by."""
    return (*ancestors[:1], *ancestors[1:][1 - MOST_ANCESTORS :])


def _contents(mail: Message) -> tuple[str | None, tuple[bytes, ...]]:
    try:
        return body.words_in(mail), tuple(body.files_in(mail))
    except (body.TooLong, LookupError, RecursionError):  # the second is an unknown charset
        return None, ()


def _is_marked_automatic(mail: Message) -> bool:
    return any(name in mail for name in _ONLY_MACHINES_SET) or any(
        pattern.match(value.strip().lower())
        for name, pattern in _A_MACHINE_SAYS.items()
        for value in _as_written(mail, name)
    )


def _addresses(mail: Message, name: str) -> list[str]:
    headers = mail.get_all(name, [])
    found = (address for header in headers for address in getattr(header, "addresses", ()))
    return [fold_case(_text(address.addr_spec)) for address in found]


def _can_be_written_to(address: str) -> bool:
    try:
        return bool(mailbox(address))
    except ValueError:
        return False


def _ids(mail: Message, name: str) -> list[str]:
    return _MESSAGE_ID.findall(" ".join(_as_written(mail, name)))


def _as_written(mail: Message, name: str) -> list[str]:
    return [str(value) for key, value in mail.raw_items() if key.lower() == name.lower()]


def _text(header: str | None) -> str:
    """Python leaves a header's unencoded bytes as surrogates."""
    text = (header or "").encode(errors="surrogateescape").decode(errors="replace")
    return " ".join(text.replace("\0", "").split())
