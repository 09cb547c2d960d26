import pytest

from countersign_contracts.conversation import Intent, Outcome, Route, Source
from countersign_retriever.answering.answers import Answer
from countersign_retriever.answering.checks import Check
from countersign_retriever.answering.replies import Replies
from countersign_retriever.ranking.shortlist import Shortlist
from countersign_retriever.settings import AnswerSettings

SOURCE = Source(article_id="a", title="Delivery", section="Countries", text="We ship to Peru.")


def decide(support, review="none", failed=(), **mood):
    answer = Answer(SOURCE.text, (SOURCE,), support, failed)
    intent = Intent(route=Route.QUESTION, confidence=1, **mood)
    settings = AnswerSettings(review_drafts=review)
    return Replies(intent, (), settings).with_answer(answer, Shortlist([], support))


@pytest.mark.parametrize(
    ("review", "outcomes"),
    [
        ("none", ["handoff", "answered", "answered"]),
        ("uncertain", ["handoff", "in_review", "answered"]),
        ("all", ["handoff", "in_review", "in_review"]),
    ],
)
def test_the_setting_chooses_which_answers_wait_as_drafts(review, outcomes):
    assert [decide(support, review).outcome for support in (0.3, 0.6, 0.9)] == outcomes


def test_frustration_and_complexity_each_make_a_sure_answer_uncertain():
    assert decide(0.8, "uncertain").outcome is Outcome.ANSWERED
    assert decide(0.8, "uncertain", frustration=1).outcome is Outcome.IN_REVIEW
    assert decide(0.8, "uncertain", complexity=1).outcome is Outcome.IN_REVIEW
    assert decide(0.8, frustration=1, complexity=1).handoff.reason == "low_answer_confidence"


def test_an_answer_that_failed_a_check_is_never_sent_however_confident():
    failed = (Check.PROMISE, Check.FIGURE)

    assert decide(1, "none", failed).handoff.reason == "answer_promises_money"
    assert decide(1, "uncertain", failed).draft.failed_checks == failed
