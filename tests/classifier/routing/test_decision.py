"""The rules alone, on scores that are too close to act on."""

from dataclasses import replace

import pytest

from countersign_classifier import replies
from countersign_classifier.routing.decision import Context, Reading, Thresholds, decide
from countersign_classifier.routing.labels import LABELS_OF_ROUTE, Label
from countersign_contracts.conversation import Outcome, Priority, RefundAct, Route

GATE = Thresholds()


def reading(names_order=False, **scores):
    return Reading({label: scores.get(label, 0.0) for label in Label}, "some words", names_order)


def test_every_label_belongs_to_exactly_one_route():
    assert sorted(label for labels in LABELS_OF_ROUTE.values() for label in labels) == sorted(Label)


def test_every_kind_of_small_talk_has_a_reply():
    for label in LABELS_OF_ROUTE[Route.SMALLTALK]:
        decision = decide(reading(**{label: 1.0}), Context(), GATE)

        assert replies.smalltalk(decision).outcome is Outcome.SMALLTALK


def test_a_doubtful_request_becomes_a_quote():
    intent = decide(reading(refund_request=0.55, refund_withdraw=0.45), Context(), GATE).intent

    assert (intent.route, intent.act) == (Route.REFUND_REQUEST, RefundAct.QUOTE)


def test_a_doubtful_withdrawal_only_shows_the_refunds_status():
    intent = decide(reading(refund_withdraw=0.55, refund_request=0.45), Context(), GATE).intent

    assert intent.route is Route.REFUND_STATUS


def test_a_doubtful_message_that_may_be_a_question_is_searched():
    unsure = reading(refund_request=0.38, complaint=0.32, question=0.3)

    assert decide(unsure, Context(), GATE).intent.route is Route.QUESTION


def test_a_doubtful_message_that_names_an_order_looks_it_up():
    unsure = reading(names_order=True, refund_request=0.38, order_status=0.32, question=0.3)

    assert decide(unsure, Context(), GATE).intent.route is Route.ORDER_STATUS


def test_any_other_doubtful_message_goes_to_a_person_without_silencing_the_agent():
    unsure = reading(refund_request=0.35, thanks=0.35, person=0.3)

    decision = decide(unsure, Context(), GATE)
    handoff = replies.handoff(decision, unsure.scores, GATE).handoff

    assert decision.intent.route is Route.HUMAN
    assert (handoff.reason, handoff.silences_agent) == ("low_confidence", False)


def test_a_doubtful_request_for_a_person_does_not_silence_the_agent():
    unsure = reading(person=0.6, complaint=0.4)

    assert not replies.handoff(
        decide(unsure, Context(), GATE), unsure.scores, GATE
    ).handoff.silences_agent


@pytest.mark.parametrize(
    ("best", "urgency", "priority"),
    [(0.35, "normal", Priority.P2), (0.35, "high", Priority.P1), (0.25, "normal", Priority.P1)],
)
def test_deeper_doubt_or_urgency_raises_the_priority(best, urgency, priority):
    rest = dict.fromkeys(("refund_request", "person", "order_status"), (1 - best) / 3)
    unsure = replace(reading(thanks=best, **rest), traits={"urgency": {urgency: 1.0}})

    decision = decide(unsure, Context(), GATE)

    assert decision.intent.confidence == best
    assert replies.handoff(decision, unsure.scores, GATE).handoff.priority is priority
