"""Dates as people spell them. General parsers guess at what is missing; this one refuses."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache

from babel.dates import get_day_names, get_month_names

from countersign_refunds.orders.importing.reading import Ambiguous, DateOrder, Reading

_LANGUAGES = ("en", "en_GB", "de", "fr", "es", "it", "nl", "pt")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?[+-]\d\d:?\d\d|Z)?")
_CLOCK = re.compile(
    r"(?:,?\s+(?:at\s+)?|T)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?=\s*[ap]\.?m))"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>Z|UTC|GMT)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d])")
_SPREADSHEET_DAYS = re.compile(r"[3-7]\d{4}([.,]\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_UNIX_TIME = re.compile(r"(\d{10})(\d{3})?")


def order_shown_by(text: str) -> DateOrder | None:
    """The order of day and month that this spelling proves, if it proves one."""
    if match := _YEAR_LAST.match(text):
        first, second = int(match[1]), int(match[3])
        if (first > 12) != (second > 12):
            return "dmy" if first > 12 else "mdy"
    return None


def read_moment(text: str, field: str, reading: Reading) -> datetime:
    moment = parse_date(text, reading.date_order)
    if not isinstance(moment, datetime):
        # Noon keeps a date on its day in nearby zones; a booking's notice must not be overstated.
        moment = datetime.combine(moment, time(0 if field == "starts_at" else 12))
    if moment.tzinfo is None:
        reading.note(f"Times without an offset were read in {reading.zone.key} (see --time-zone).")
        return moment.replace(tzinfo=reading.zone)
    return moment


def parse_date(text: str, order: DateOrder | None) -> date | datetime:
    """`order` is the file's, or None if nothing shows it."""
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        moment = datetime.combine(_SPREADSHEET_EPOCH, time()) + timedelta(seconds=seconds)
        return moment.date() if text.isdigit() else moment
    clock = _CLOCK.search(text)
    year, month, day = _calendar_day(text[: clock.start()] if clock else text, order)
    try:
        found = date(year + 2000 if year < 100 else year, month, day)
        return datetime.combine(found, _time(clock)) if clock else found
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text[:40]!r} is not a real date or time ({error})") from None


def _calendar_day(text: str, order: DateOrder | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2] or match[4]), int(match[3] or match[5])
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        shown = order_shown_by(text)
        if order and shown and shown != order:
            raise Ambiguous(
                f"{text!r} is {shown}, but the file's other dates or --date-order say {order}"
            )
        # No country writes the month first with dots.
        order = order or shown or ("dmy" if match[2] == "." or first == second else None)
        if not order and first <= 12:
            raise Ambiguous(
                f"{text!r} could be day or month first, and nothing in the file settles it; "
                "give --date-order dmy or --date-order mdy"
            )
        return (year, second, first) if order == "dmy" else (year, first, second)
    return _day_in_words(text)


def _day_in_words(text: str) -> tuple[int, int, int]:
    months, fillers = _words()
    words = re.findall(r"[^\W\d]+", text.casefold())
    named = [months[word] for word in words if word in months]
    numbers = re.findall(r"\d+", text)
    if not named or len(numbers) != 2 or set(words) - months.keys() - fillers:
        raise ValueError(f"{text[:40]!r} is not a date such as 2027-01-31 or 2027-01-31 14:30")
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return int(year), named[-1], int(day)  # the last, since "mar" is also a Tuesday


@cache
def _words() -> tuple[dict[str, int], set[str]]:
    months, fillers = {}, {"st", "nd", "rd", "th", "of", "de", "er"}
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                months[name.casefold().rstrip(".")] = number
            days = get_day_names(width, locale=language).values()
            fillers |= {name.casefold().rstrip(".") for name in days}
    return months, fillers


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("an hour with am or pm is 1 to 12")
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    zone: tzinfo | None = UTC if clock["utc"] else None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), tzinfo=zone)
