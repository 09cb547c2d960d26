import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from countersign_refunds.understanding.lexicon import lexicon_of
from countersign_refunds.understanding.times import find_time

ZONE = ZoneInfo("America/New_York")
WEDNESDAY, BOOKED = datetime(2031, 3, 5, 9, tzinfo=ZONE), datetime(2031, 3, 7, 10, 30, tzinfo=ZONE)


def time_in(text, language="en"):
    found = find_time(lexicon_of(language).words(text), language, WEDNESDAY, BOOKED)
    return found and f"{found:%Y-%m-%d %H:%M}".removeprefix("2031-")


@pytest.mark.parametrize(
    ("language", "text", "time"),
    [
        ("en", "next Tuesday at 3pm", "03-11 15:00"),
        ("en", "from Friday to Monday", "03-10 10:30"),
        ("en", "Monday instead of Friday", "03-10 10:30"),
        ("en", "Thursday next week, 9 a.m.", "03-13 09:00"),
        ("en", "tomorrow at 4", "03-06 16:00"),
        ("en", "the day after tomorrow at noon", "03-07 12:00"),
        ("en", "may I have April 2nd at 2:15 pm?", "04-02 14:15"),
        ("en", "the 3rd of May at 10", "05-03 10:00"),
        ("en", "the 2nd", "04-02 10:30"),
        ("en", "Jan 9", "2032-01-09 10:30"),
        ("en", "3/12 at 14:00", "03-12 14:00"),
        ("en", "2031-06-01 08:00", "06-01 08:00"),
        ("en", "a week later", "03-14 10:30"),
        ("en", "two hours earlier", "03-07 08:30"),
        ("en", "in two weeks", "03-19 10:30"),
        ("en", "Monday at half past two", "03-10 14:30"),
        ("de", "Montag um halb zehn", "03-10 09:30"),
        ("es", "el lunes a las cuatro y media", "03-10 16:30"),
        ("en", "push it back by one week, same time", "03-14 10:30"),
        ("en", "3.30pm", "03-07 15:30"),
        ("en", "Can we do another day?", None),
        ("en", "Monday afternoon", None),
        ("en", "February 30", None),
        ("en", "any day but Friday", None),
        ("en", "whenever, except on Tuesday", None),
        ("en", "Monday, but not on Thursday", "03-10 10:30"),
        ("en", "not Friday but Monday", "03-10 10:30"),
        ("en", "I'm away for two days but could you move it to Monday", "03-10 10:30"),
        ("de", "jeden Tag außer Freitag", None),
        ("de", "auf nächsten Dienstag um 15 Uhr", "03-11 15:00"),
        ("de", "am 12.3. um 9:30", "03-12 09:30"),
        ("de", "am 14. April um 11", "04-14 11:00"),
        ("es", "el martes a las 3 de la tarde", "03-11 15:00"),
        ("es", "mañana por la mañana", "03-06 10:30"),
        ("es", "el 14 de abril a las 10:00", "04-14 10:00"),
        ("fr", "le 14 avril à 10h45", "04-14 10:45"),
        ("fr", "mardi prochain à 15h", "03-11 15:00"),
    ],
)
def test_a_time_is_read_as_people_say_it(language, text, time):
    assert time_in(text, language) == time


def test_no_jumble_of_a_time_raises():
    chance = random.Random(7)
    pieces = "at 0 4 25 99:99 9999-1-1 0/0 3.30 pm am May Monday th weeks later in noon 999999 ٣"
    for _ in range(2000):
        time = time_in(" ".join(chance.choices(pieces.split(), k=chance.randint(1, 6))))
        assert time is None or time[-3] == ":"
