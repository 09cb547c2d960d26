"""Catches the gateway's mail in a folder, for trying guests' codes without a mail server."""

import email
import email.policy
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

from countersign_cli.home import write_private
from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_contracts.base import now

_FALSE = ("0", "f", "false", "n", "no", "off")


def is_wanted(environment: Mapping[str, str], *, demo: bool) -> bool:
    given = {name.upper(): value.lower() for name, value in environment.items() if value}
    has_guests = demo or given.get("COUNTERSIGN_GUESTS", "false") not in _FALSE
    return has_guests and not given.keys() & {"COUNTERSIGN_SMTP_URL", "COUNTERSIGN_IMAP_URL"}


def start(folder: Path, taken: Collection[int], report: Callable[[str], None]) -> dict[str, str]:
    """Returns the gateway's settings for it. It runs in a thread, until this process ends."""
    folder.mkdir(mode=0o700, exist_ok=True)
    port = free_port(besides=tuple(taken))
    Controller(
        _Catcher(folder, report), LOOPBACK, port, ready_timeout=30, server_hostname="localhost"
    ).start()
    return {
        "COUNTERSIGN_SMTP_URL": f"smtp://{LOOPBACK}:{port}",
        "COUNTERSIGN_MAIL_FROM": "support@countersign.localhost",
    }


class _Catcher:
    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        self._folder, self._report = folder, report

    async def handle_DATA(self, _server: SMTP, _session: Session, envelope: Envelope) -> str:
        content = envelope.original_content or b""
        path = self._folder / f"{now():%Y%m%d-%H%M%S-%f}.eml"
        write_private(path, content.decode(errors="replace"))
        mail = email.message_from_bytes(content, policy=email.policy.default)
        self._report(f"Caught mail to {envelope.rcpt_tos[0]!r}: {str(mail['Subject'])!r} ({path})")
        return "250 OK"
