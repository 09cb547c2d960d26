import random

import pytest

from countersign_classifier.routing.language import KNOWN
from countersign_classifier.routing.splitting import MOST_CLAUSES, split


def clauses(text, language="en"):
    return [text[start:end] for start, end, _ in split(text, KNOWN[language])]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "I want to return the bottle, |the camera |and the backpack."),
        ("en", "Hi! |Two things: |swap it; |then refund me - |thanks... |bye"),
        ("en", "The 1.5L jug cost $1,200.50 at 10:30"),
        ("en", "Ship to No. 12 Elm St. in St. Louis, |e.g. by Friday"),
        ("en", "Send it to 4 Elm St. |Please hurry."),
        ("en", "No. |Make it a size 9. |It pinches"),
        ("en", "Return the jug,|the mug.|Also the rug"),
        ("en", "It's too big, |and so I'm returning it |as well as the hat"),
        ("en", "Thank you so much"),
        ("en", "everything |except the rug |because it fits"),
        ("en", "mugs (1) |and plates (2) please"),
        ("en", "I only need 1. |Send back the other 2. |Thanks"),
        ("en", "See https://shop.example/a?b=1 for it"),
        ("es", "Quiero devolver la taza |y el cojín, |pero no la manta"),
        ("de", "Bitte am 3. März an die Hauptstr. 12 liefern, |aber nicht früher"),
        ("fr", "Je le renvoie |parce qu’il est trop petit |et je garde le reste"),
    ],
)
def test_a_message_is_cut_at_the_bars(language, marked):
    expected = [clause.strip() for clause in marked.split("|")]

    assert clauses(marked.replace("|", ""), language) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Please: (1) return the jug (2) swap the hat",
        "Please:\r\n1. return the jug\r\n2. swap the hat\r\n",
        "Please: a) return the jug b) swap the hat",
        "Please:\n - return the jug\n - swap the hat",
    ],
)
def test_a_lists_marks_are_left_out_so_that_none_reads_as_a_quantity(text):
    assert clauses(text) == ["Please:", "return the jug", "swap the hat"]


def test_clauses_know_their_sentence():
    spans = split("Hi, Jo here.\n\nSwap it... or not? Thanks", KNOWN["en"])

    assert [span.sentence for span in spans] == [0, 0, 1, 1, 2]


def test_past_the_limit_the_last_clause_holds_the_rest():
    found = clauses("mug, " * 1000 + "cancel it")

    assert len(found) == MOST_CLAUSES
    assert found[-1].endswith("mug, cancel it")


def test_every_word_is_in_exactly_one_clause():
    pieces = [*" ,.;:!?\n-…&", " ", " ", " ", " and ", " but ", "St", "mug", "Ü", "9", "e.g."]
    chance = random.Random(7)

    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 14)))

        kept = "".join(clauses(text))

        assert [*filter(str.isalnum, kept)] == [*filter(str.isalnum, text)], text
