"""The rules alone, on scores that are too close to act on."""

from dataclasses import replace

import pytest

from countersign_classifier import replies
from countersign_classifier.routing.decision import Context, Thresholds, decide
from countersign_classifier.routing.labels import ACT_OF_LABEL, LABELS_OF_ROUTE, Label
from countersign_classifier.routing.reading import Part, Reading
from countersign_classifier.routing.splitting import Span
from countersign_contracts.clauses import Act
from countersign_contracts.conversation import Outcome, Priority, Route

GATE = Thresholds()


def scored(scores):
    return {label: scores.get(label, 0.0) for label in Label}


def reading(*clauses, names_order=False, **scores):
    parts = tuple(Part(Span(0, 1, 0), scored(clause)) for clause in clauses)
    return Reading(scored(scores), parts, names_order)


def route_of(reading, **context):
    return decide(reading, Context(**context), GATE).intent.route


def test_every_act_has_a_label():
    assert set(ACT_OF_LABEL.values()) == set(Act)


def test_every_label_belongs_to_exactly_one_route():
    assert sorted(label for labels in LABELS_OF_ROUTE.values() for label in labels) == sorted(Label)


def test_every_kind_of_small_talk_has_a_reply():
    for label in LABELS_OF_ROUTE[Route.SMALLTALK]:
        decision = decide(reading(**{label: 1.0}), Context(), GATE)

        assert replies.smalltalk(decision, None).outcome is Outcome.SMALLTALK


def test_a_status_that_might_also_ask_for_an_action_takes_the_route_that_can_act():
    assert route_of(reading({"swap": 0.1}, order_status=0.9)) is Route.ORDER_STATUS
    assert route_of(reading({"swap": 0.5}, order_status=0.9)) is Route.REFUND_REQUEST


def test_a_clause_about_an_order_takes_a_question_along_to_refunds():
    assert route_of(reading({"order_status": 0.9}, question=0.9)) is Route.ORDER_STATUS
    assert route_of(reading({"reschedule": 0.9}, question=0.9)) is Route.REFUND_REQUEST


def test_a_complaint_gives_way_to_a_request_unless_it_is_serious():
    request = {"refund_request": 0.9}

    assert route_of(reading(complaint=0.9)) is Route.HUMAN
    assert route_of(reading(request, complaint=0.9)) is Route.REFUND_REQUEST
    assert route_of(reading({"serious_complaint": 0.9}, **request)) is Route.HUMAN


def test_while_refunds_awaits_an_answer_only_a_person_comes_first():
    assert route_of(reading(out_of_scope=1), awaiting=True) is Route.REFUND_REQUEST
    assert route_of(reading({"yes": 0.9}, order_status=0.9), awaiting=True) is Route.REFUND_REQUEST
    assert route_of(reading(person=0.9), awaiting=True) is Route.HUMAN


def test_a_doubtful_message_that_may_be_a_question_is_searched():
    unsure = reading(refund_request=0.38, complaint=0.32, question=0.3)

    assert decide(unsure, Context(), GATE).intent.route is Route.QUESTION


def test_a_doubtful_message_that_names_an_order_goes_to_refunds():
    unsure = reading(names_order=True, refund_request=0.38, order_status=0.32, question=0.3)

    assert route_of(unsure) is Route.REFUND_REQUEST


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
    rest = dict.fromkeys(("correct", "person", "order_status"), (1 - best) / 3)
    unsure = replace(reading(thanks=best, **rest), traits={"urgency": {urgency: 1.0}})

    decision = decide(unsure, Context(), GATE)

    assert decision.intent.confidence == best
    assert replies.handoff(decision, unsure.scores, GATE).handoff.priority is priority
