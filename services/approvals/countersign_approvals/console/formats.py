"""How figures are written for people, on pages and in the terminal."""

import re
from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from countersign_contracts.base import now
from countersign_contracts.conversation import is_guest

_TONES = {
    "good": {"approved", "edited", "succeeded", "resolved", "paid", "answered"},
    "warn": {"pending", "open", "held", "submitted", "to_send", "P2", "handoff", "in_review"},
    "info": {"awaiting_return", "under_way"},
    "bad": {"rejected", "failed", "called_off", "expired", "P1"},
}


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "none"
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return "under 1 min"


def span(seconds: float | None) -> str:
    """To two units, for a figure that is compared from one day to the next."""
    if seconds is None:
        return "none"
    if seconds < 9.95:
        return f"{seconds:.2g} s" if seconds >= 0.01 else "0 s"
    rest, parts = round(seconds), list[str]()
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        number, rest = divmod(rest, size)
        if number or parts:
            parts.append(f"{number} {unit}" if number else "")
    return " ".join(parts[:2]).strip()


def moment(value: datetime | str) -> datetime:
    return datetime.fromisoformat(value) if isinstance(value, str) else value


def in_zone(value: datetime | str, zone: str) -> str:
    """A booking's time is the shop's, wherever the reviewer sits."""
    return moment(value).astimezone(ZoneInfo(zone)).strftime("%a %d %b %Y, %H:%M %Z")


def address(parts: Mapping[str, str | None]) -> str:
    order = ("line1", "line2", "city", "region", "postal_code", "country")
    return ", ".join(filter(None, map(parts.get, order)))


def who(email: str | None) -> str:
    return "A guest" if email and is_guest(email) else email or ""


def age(since: datetime) -> str:
    seconds = (now() - since).total_seconds()
    return duration(seconds) if seconds >= 60 else "now"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def percent(share: float | None) -> str:
    return "none" if share is None else f"{share:.0%}"


def words(name: str) -> str:
    return capital(name.replace("_", " ").replace(".", " "))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(id: str) -> str:
    """The start of a UUID is enough to tell it by, and to search for."""
    return re.sub(r"(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$", "", id)


def tone(state: str) -> str:
    return next((tone for tone, states in _TONES.items() if state in states), "")
