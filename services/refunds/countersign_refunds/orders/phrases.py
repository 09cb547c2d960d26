"""How an order's items and dates are put into a sentence."""

from collections.abc import Iterable
from datetime import date, datetime
from zoneinfo import ZoneInfo

from babel.dates import format_date, format_datetime

from countersign_contracts.requests import LineTerms, Reason

LISTED_ITEMS = 20
PROBLEMS = {
    Reason.DAMAGED: "it arrived damaged",
    Reason.WRONG_ITEM: "it is the wrong item",
    Reason.NOT_RECEIVED: "it never came",
}
_LOCALE = "en_US"


def listed(phrases: Iterable[str]) -> str:
    *first, last = list(phrases)
    if len(first) >= LISTED_ITEMS:
        first, last = first[: LISTED_ITEMS - 1], f"{len(first) - LISTED_ITEMS + 2} more"
    return f"{', '.join(first)} and {last}" if first else last


def items(lines: Iterable[LineTerms]) -> str:
    return listed(map(str, lines))


def day(when: date) -> str:
    return format_date(when, "long", _LOCALE)


def moment(when: datetime, zone: ZoneInfo) -> str:
    local = when.astimezone(zone)
    return format_datetime(local, "EEEE, MMMM d, y 'at' h:mm a ", zone, _LOCALE) + f"{local:%Z}"
