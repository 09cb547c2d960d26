import pytest

from countersign_retriever.ranking.questions import (
    with_context,
    without_pleasantries,
    without_story,
)
from tests.retriever.helpers import history


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("Good morning folks! Sorry to bother you. Is parking free? Cheers!", "Is parking free?"),
        ("Hello, how are you? Quick question: is parking free?", "is parking free?"),
        ("Dear Anna,\n\nIs parking free?\n\nKind regards,\nKim Lee", "Is parking free?"),
        ("hi is parking free thanks in advance", "is parking free"),
        ("Is parking free? Any help would be greatly appreciated.", "Is parking free?"),
    ],
)
def test_pleasantries_are_dropped(message, question):
    assert without_pleasantries(message) == question


@pytest.mark.parametrize(
    "message",
    [
        "Are you open on Good Friday?",
        "Can I add a thank you card?",
        "Where is the help menu?",
        "I need a cleaner. Can you do it in the morning?",
        "Hello!",
    ],
)
def test_words_that_only_look_polite_are_kept(message):
    assert without_pleasantries(message) == message


def test_a_run_of_follow_ups_leans_on_the_last_full_question():
    earlier = history("Is parking free?", "Hi! Do you ship to Spain?", "and Italy?", "Thanks!")

    assert with_context("what about Peru?", earlier) == "Do you ship to Spain? what about Peru?"


def test_a_full_question_and_a_first_message_stand_alone():
    assert with_context("Do you ship to Peru?", history("Is parking free?")) is None
    assert with_context("and to Peru?", history()) is None


def test_a_question_is_taken_out_of_its_story_only_if_it_can_stand_alone():
    assert without_story("We are driving up on Monday. Is parking free?") == "Is parking free?"
    assert without_story("My lamp flickers. Is that normal?") is None
    assert without_story("Is parking free?") is None
