"""A mail, and its bytes. Whatever text it is given stays text, in a header too."""

import re
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime, formataddr
from uuid import UUID

import idna
from pydantic import AwareDatetime, Field

from countersign_contracts.base import Frozen, Text, now

LONGEST_ADDRESS = 254

_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_ADDRESS = re.compile(rf"(?!.*=\?)({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")
# Python's own folding decodes what looks like an encoded word, and breaks long message ids.
_POLICY = SMTPUTF8.clone(refold_source="none", cte_type="7bit")


class Mail(Frozen):
    id: UUID
    """Gives its Message-ID, so that a mailbox can drop a repeat."""
    to: Text
    subject: Text
    text: Text
    html: Text | None = None
    headers: dict[str, Text] = {}
    """Such as `In-Reply-To`. `Auto-Submitted` is `auto-generated` unless it is given."""
    written_at: AwareDatetime = Field(default_factory=now)


def mailbox(address: str) -> str:
    """The address as SMTP takes it. Raises ValueError unless it is exactly one plain address."""
    found = len(address) <= LONGEST_ADDRESS and _ADDRESS.fullmatch(address)
    if not found or address.lower().endswith(".invalid"):
        raise ValueError("is not an email address")
    name, domain = found.groups()
    # Python's own codec is IDNA 2003, which makes straße into strasse: someone else's domain.
    return f"{name}@{domain if domain.isascii() else idna.encode(domain, uts46=True).decode()}"


def message_id(id: UUID, sender: str) -> str:
    return f"<{id}@{mailbox(sender).rpartition('@')[2]}>"


def as_bytes(mail: Mail, name: str, sender: str) -> bytes:
    message = EmailMessage(_POLICY)
    message.set_raw("From", formataddr((name, mailbox(sender))))
    message.set_raw("To", mailbox(mail.to))
    message.set_raw("Date", format_datetime(mail.written_at))
    message.set_raw("Message-ID", message_id(mail.id, sender))
    headers = {"Subject": mail.subject, "Auto-Submitted": "auto-generated"} | mail.headers
    for header, text in headers.items():
        message.set_raw(header, _as_text(header, text))
    message.set_content(mail.text)
    if mail.html:
        message.add_alternative(mail.html, subtype="html")
    return message.as_bytes()


def _as_text(header: str, text: str) -> str:
    words = text.split()
    line = " ".join(words)
    fits = all(len(word) < 900 for word in words)  # a line of mail ends by 998
    is_plain = fits and line.isascii() and line.isprintable() and "=?" not in line
    if is_plain and header != "Subject":
        return "\n ".join(words) if len(line) > 900 else line
    return Header(line, "us-ascii" if is_plain else "utf-8", header_name=header).encode()
