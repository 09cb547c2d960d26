import pytest

from countersign_runtime.models.embedding import Embedder, EmbeddingSettings
from training.examples import ADVANCED, BASIC, HELD_OUT, Examples, read
from training.pairs import Pair, pairs
from training.quizzes import quizzes

PARKING = {"heading": "Parking", "text": "There are ten spaces.", "questions": ["Can I park?"]}
BUS = {"heading": "By bus", "text": "The 12 stops outside.", "questions": []}
CARDS = {"heading": "Cards", "text": "We take Visa.", "questions": []}
SHOP = Examples(
    articles=[
        {"title": "Visiting", "sections": [PARKING, BUS]},
        {"title": "Paying", "sections": [CARDS]},
    ],
    unanswered=["Hello, can I pay by cheque?"],
)


@pytest.mark.parametrize(
    ("headings", "right", "wrong", "near_miss"),
    [
        (
            True,
            "Visiting: Parking. There are ten spaces.",
            "Visiting: By bus. The 12 stops outside.",
            "Paying: Cards. We take Visa.",
        ),
        (
            False,
            "Visiting. There are ten spaces.\n\nThe 12 stops outside.",
            "Paying. We take Visa.",
            "Paying. We take Visa.",
        ),
    ],
)
def test_a_message_is_paired_with_its_answer_and_the_nearest_other_passage(
    headings, right, wrong, near_miss
):
    assert set(pairs(SHOP, Embedder(EmbeddingSettings()), headings=headings)) == {
        Pair("Can I park?", right, answers=True),
        Pair("Can I park?", wrong, answers=False),
        Pair("can I pay by cheque?", near_miss, answers=False),
    }


def test_a_quiz_keeps_an_articles_sections_together_and_allows_for_no_answer():
    chosen, offered = {}, []

    for quiz in quizzes(SHOP, headings=True):
        choices = [*quiz.passages, None]
        chosen |= {q: choices[n] for q, n in zip(quiz.questions, quiz.answers, strict=True)}
        offered.append(len(quiz.passages))

    assert chosen == {
        "Can I park?": "Visiting: Parking. There are ten spaces.",
        "can I pay by cheque?": None,
    }
    assert sorted(offered) == [0, 1, 2]


def test_every_help_center_can_be_read_and_has_messages_of_both_kinds():
    everything = list(map(read, BASIC + ADVANCED + HELD_OUT))

    assert len(everything) == 52
    for examples in everything:
        assert examples.unanswered
        assert all(section.questions for a in examples.articles for section in a.sections)
