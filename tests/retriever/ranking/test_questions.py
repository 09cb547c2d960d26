import pytest

from countersign_retriever.ranking.questions import (
    questions_in,
    without_pleasantries,
    without_story,
)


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


@pytest.mark.parametrize(
    "questions",
    [
        ["Is parking free?", "And when do you open?"],
        ["I drive a van. Is parking free?", "My son is six. Can he come? He is quiet."],
        ["Is parking free? Or must I pay?", "When do you open?"],
        ["My lamp flickers. Why? What should I do?"],
        ["Can you come over and do the windows?"],
        ["How and when do I pay?"],
        ["Why? " * 9 + "Is it free? Is it far? Is it big? Is it open?"],
        ["?"],
    ],
)
def test_a_message_is_cut_only_where_another_question_begins(questions):
    assert questions_in(" ".join(questions)) == questions


@pytest.mark.parametrize("joint", [" and ", ", and also ", ", "])
def test_one_sentence_can_ask_two_things(joint):
    assert questions_in(f"Is parking free{joint}do you take cash?") == [
        "Is parking free?",
        "do you take cash?",
    ]


def test_a_question_is_taken_out_of_its_story_only_if_it_can_stand_alone():
    assert without_story("We are driving up on Monday. Is parking free?") == "Is parking free?"
    assert without_story("My lamp flickers. Is that normal?") is None
    assert without_story("Is parking free?") is None
