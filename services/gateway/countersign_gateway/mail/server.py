"""A mail server's address and account, from a URL."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote, urlsplit

from countersign_runtime.settings import is_loopback

# A scheme that ends in `s` speaks TLS from the start. The others switch to it.
PORTS = {"smtp": 587, "smtps": 465, "imap": 143, "imaps": 993}

AccessToken = Callable[[], Awaitable[str]]


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    begins_with_tls: bool
    user: str | None
    password: str | None = field(repr=False)
    path: str = ""

    @classmethod
    def at(cls, url: str, protocol: str) -> Self:
        """Raises a ValueError that does not quote the URL, which may hold a password."""
        mistake = ValueError(
            f"should be like {protocol}s://user:password@mail.example.com, or {protocol}:// for "
            "STARTTLS. In a password, write / as %2F, ? as %3F, # as %23 and % as %25"
        )
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError:
            raise mistake from None
        is_cut_short = "@" in parts.path + parts.query + parts.fragment
        if parts.scheme not in (protocol, f"{protocol}s") or not parts.hostname or is_cut_short:
            raise mistake
        return cls(
            parts.hostname,
            port or PORTS[parts.scheme],
            parts.scheme != protocol or port == PORTS[f"{protocol}s"],
            unquote(parts.username) if parts.username else None,
            unquote(parts.password) if parts.password else None,
            unquote(parts.path).strip("/"),
        )

    @property
    def must_start_tls(self) -> bool:
        return not (self.begins_with_tls or is_loopback(self.host))
