"""Reads a booking's new time. Whatever is not said stays as it is booked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache

from babel import Locale

from countersign_refunds.understanding.lexicon import Cue, Word, folded, has

_DAYS_AHEAD = {Cue.TODAY: 0, Cue.TOMORROW: 1, Cue.DAY_AFTER_TOMORROW: 2}
_SPANS = {Cue.HOURS: timedelta(hours=1), Cue.DAYS: timedelta(1), Cue.WEEKS: timedelta(7)}
_NUMERIC_DATE = re.compile(r"(\d{1,4})[-./](\d{1,2})(?:[-./](\d{1,4}))?")
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d))?")
_NOTHING = Word(" ", "")
EARLIEST_MORNING_HOUR = 8
"""A bare "at 4" is in the afternoon."""


def find_time(
    words: Sequence[Word], language: str, now: datetime, booked: datetime
) -> datetime | None:
    """`now` and `booked` are in the shop's time zone. The last day and time named are meant."""
    # "Monday instead of Friday"
    words = words[: next((n for n, w in enumerate(words) if n and w.has(Cue.INSTEAD_OF)), None)]
    clocks = dict(_clocks(words))
    rest = [_NOTHING if place in clocks else word for place, word in enumerate(words)]
    shifted = _shifted(rest, now, booked)
    named = _day(_not_ruled_out(rest), language, now.date(), booked.date())
    day = named or (shifted and shifted.date())
    usual = (shifted or booked).time()
    clock = list(clocks.values())[-1] if clocks else None
    other_half_of_the_day = has(words, Cue.AFTERNOON if usual.hour < 12 else Cue.MORNING)
    if clock is None and (day is None or other_half_of_the_day):
        return None
    return datetime.combine(day or booked.date(), clock or usual, booked.tzinfo)


def _in_threes(words: Sequence[Word]) -> Iterator[tuple[Word, Word, Word]]:
    return zip([_NOTHING, *words], words, [*words[1:], _NOTHING], strict=False)


def _not_ruled_out(words: Sequence[Word]) -> list[Word]:
    """Without the day in "except Friday", "but not on Friday" and "any day but Friday"."""
    marks = [
        place
        for place, (before, word, after) in enumerate(_in_threes(words))
        if word.has(Cue.EXCEPT)
        or (word.has(Cue.BUT) and (after.has(Cue.NOT) or before.has(Cue.DAYS)))
    ]
    ruled_out = {mark + step for mark in marks for step in (1, 2, 3)}
    return [_NOTHING if place in ruled_out else word for place, word in enumerate(words)]


def _clocks(words: Sequence[Word]) -> Iterator[tuple[int, time]]:
    for place, (before, word, after) in enumerate(_in_threes(words)):
        if word.has(Cue.NOON):
            yield place, time(12)
        found = _CLOCK.fullmatch(str(word.number or word.text))
        marked = after.has(Cue.OCLOCK, Cue.MORNING, Cue.AFTERNOON) or before.has(
            Cue.AT, Cue.HALF_PAST, Cue.HALF_TO
        )
        if not found or not (marked or ":" in word.text) or before.has(Cue.OCLOCK):
            continue
        hour, minute = int(found[1]), int(found[2] or 0)
        if before.has(Cue.HALF_PAST, Cue.HALF_TO) or has(words[place:], Cue.AND_A_HALF):
            hour, minute = hour - before.has(Cue.HALF_TO), 30
        elif after.has(Cue.OCLOCK) and len(words) > place + 2 and len(words[place + 2].text) == 2:
            minute = words[place + 2].number or 0  # 10h30
        if has(words[place + 1 : place + 3], Cue.MORNING):
            hour %= 12
        elif hour < 12 and (has(words, Cue.AFTERNOON) or hour < EARLIEST_MORNING_HOUR):
            hour += 0 if has(words, Cue.MORNING) or word.text.startswith("0") else 12
        with suppress(ValueError):
            yield place, time(hour, minute)


def _shifted(words: Sequence[Word], now: datetime, booked: datetime) -> datetime | None:
    """As in "two days later", which counts from the booking, and "in a week", from today."""
    for place, (before, word, after) in enumerate(_in_threes(words)):
        span = next((span for cue, span in _SPANS.items() if word.has(cue)), None)
        count = before.number or before.has(Cue.A)
        if not (span and count) or count > 366:
            continue
        if after.has(Cue.LATER, Cue.EARLIER):
            return booked + span * count * (1 if after.has(Cue.LATER) else -1)
        if place > 1 and words[place - 2].has(Cue.FROM_NOW) and span.days:
            return datetime.combine(now.date(), booked.timetz()) + span * count
        if before.number and has(words[:place], Cue.MOVE, Cue.BACK):  # "push it back by two days"
            return booked + span * count * (-1 if has(words, Cue.EARLIER) else 1)
    return None


def _day(words: Sequence[Word], language: str, today: date, booked: date) -> date | None:
    weekdays, months, month_first = _calendar(language)
    dated: date | None = None
    named: date | None = None
    next_monday = today + timedelta(7 - today.weekday())
    for place, (before, word, after) in enumerate(_in_threes(words)):
        if word.text in months:
            near = [after, before, *reversed(words[max(0, place - 3) : place])]
            days = (each.number for each in near if each.number and each.number <= 31)
            if (day := next(days, None)) and (after.number or len(word.text) > 3 or before.cues):
                dated = _next(today, day, months[word.text])
        elif found := _NUMERIC_DATE.fullmatch(word.text):
            first, second, third = int(found[1]), int(found[2]), int(found[3] or 0)
            if first > 31:
                dated = _next(today, third, second, first)
            else:
                day, month = (second, first) if month_first and first <= 12 else (first, second)
                dated = _next(today, day, month, third + 2000 if 0 < third < 100 else third)
        elif word.number and after.has(Cue.NTH) and before.text not in months:
            dated = _next(today, word.number)
        elif word.text in weekdays:
            start = next_monday if has(words, Cue.NEXT_WEEK) else today + timedelta(1)
            named = start + timedelta((weekdays[word.text] - start.weekday()) % 7)
        elif word.has(Cue.NEXT_WEEK):
            named = named or next_monday + timedelta(booked.weekday())
        elif word.has(*_DAYS_AHEAD):
            named = today + timedelta(max(n for cue, n in _DAYS_AHEAD.items() if word.has(cue)))
    return dated or named


def _next(today: date, day: int, month: int = 0, year: int = 0) -> date | None:
    """The first such date from today on."""
    for each_year in [year] if year else [today.year, today.year + 1]:
        for each_month in [month] if month else range(1, 13):
            with suppress(ValueError):
                if (found := date(each_year, each_month, day)) >= today or year:
                    return found
    return None


@cache
def _calendar(language: str) -> tuple[dict[str, int], dict[str, int], bool]:
    locale = Locale(language)
    weekdays = {folded(name): day for day, name in locale.days["format"]["wide"].items()}
    months = {
        folded(name).rstrip("."): month
        for width in ("wide", "abbreviated")
        for month, name in locale.months["format"][width].items()
    }
    return weekdays, months, locale.date_formats["short"].pattern.startswith("M")
