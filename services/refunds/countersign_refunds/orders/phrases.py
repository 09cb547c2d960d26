"""How an order's items and dates are put into a sentence, in the language being spoken."""

from collections.abc import Iterable
from datetime import date, datetime
from zoneinfo import ZoneInfo

from babel.dates import format_date, format_datetime

from countersign_contracts.language import N_, _, spoken
from countersign_contracts.requests import LineTerms, Reason

LISTED_ITEMS = 20
PROBLEMS = {
    Reason.DAMAGED: N_("it arrived damaged"),
    Reason.WRONG_ITEM: N_("it is the wrong item"),
    Reason.NOT_RECEIVED: N_("it never came"),
}


def listed(phrases: Iterable[str]) -> str:
    *first, last = list(phrases)
    if len(first) >= LISTED_ITEMS:
        rest = len(first) - LISTED_ITEMS + 2
        first, last = first[: LISTED_ITEMS - 1], _("{count} more").format(count=rest)
    return _("{others} and {last}").format(others=", ".join(first), last=last) if first else last


def items(lines: Iterable[LineTerms]) -> str:
    return listed(map(str, lines))


def day(when: date) -> str:
    return format_date(when, "long", spoken())


def moment(when: datetime, zone: ZoneInfo) -> str:
    local = when.astimezone(zone)
    # Translators: a date and time, as a Unicode (CLDR) pattern. Words go in single quotes.
    pattern = _("EEEE, MMMM d, y 'at' h:mm a")
    return f"{format_datetime(local, pattern, zone, spoken())} {local:%Z}"
