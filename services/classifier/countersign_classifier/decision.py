"""From the model's scores to a route. Doubt always resolves towards what changes nothing."""

from dataclasses import dataclass
from enum import StrEnum

from countersign_classifier.labels import ANSWERS, LABELS_OF_ROUTE, Label, Scores, total
from countersign_contracts.conversation import Focus, Intent, RefundAct, Route

DOUBTFUL_BELOW = 0.4
WORTH_A_SEARCH = 0.2
SURE_ENOUGH_TO_ACT = 0.65
SURE_OF_A_NEW_SUBJECT = 0.7
SURE_ENOUGH_TO_FALL_SILENT = 0.8
LONGEST_SHORT_ANSWER = 8

_SEARCHED = (Route.QUESTION, Route.OUT_OF_SCOPE)
_ORDER_ROUTES = (Route.ORDER_STATUS, Route.REFUND_REQUEST, Route.REFUND_STATUS)
# "The blue teapot" is as strange to the model as any trivia, so neither is a new subject.
_MAY_BE_AN_ANSWER = (*ANSWERS, Label.BACKGROUND, Label.OUT_OF_SCOPE)


@dataclass(frozen=True)
class Reading:
    """What a message says on its own."""

    scores: Scores
    words: int
    names_order: bool


class Basis(StrEnum):
    """Which rule decided, for the turn's record."""

    MODEL = "model"
    ANSWER = "answer_to_question"
    REFERENCE = "order_reference"
    DOUBTFUL_ACT = "doubtful_act"
    WORTH_A_SEARCH = "worth_a_search"
    LOW_CONFIDENCE = "low_confidence"


@dataclass(frozen=True)
class Decision:
    intent: Intent
    label: Label
    """The likeliest label on the intent's route."""
    basis: Basis


def decide(reading: Reading, focus: Focus) -> Decision:
    scores = reading.scores
    if focus.awaiting and _answers_the_question(reading):
        return Decision(focus.awaiting, _likeliest(scores, ANSWERS), Basis.ANSWER)
    if _points_at_an_order(reading, focus):
        confidence = total(scores, (Label.DETAIL, Label.BACKGROUND, Label.ORDER_STATUS))
        intent = Intent(route=Route.ORDER_STATUS, confidence=confidence)
        return Decision(intent, Label.ORDER_STATUS, Basis.REFERENCE)
    likeliest = _best(scores, tuple(Route), Basis.MODEL)
    if likeliest.intent.confidence < DOUBTFUL_BELOW:
        return _in_doubt(reading)
    if likeliest.intent.route is Route.REFUND_REQUEST:
        return _with_act(likeliest, scores)
    return likeliest


def route_scores(scores: Scores) -> dict[Route, float]:
    return {route: total(scores, labels) for route, labels in LABELS_OF_ROUTE.items()}


def _answers_the_question(reading: Reading) -> bool:
    scores = reading.scores
    if total(scores, ANSWERS) >= 0.5:
        return True
    subjects = (
        tuple(label for label in labels if label not in _MAY_BE_AN_ANSWER)
        for labels in LABELS_OF_ROUTE.values()
    )
    new_subject = max(total(scores, labels) for labels in subjects) >= SURE_OF_A_NEW_SUBJECT
    return reading.words <= LONGEST_SHORT_ANSWER and not new_subject


def _points_at_an_order(reading: Reading, focus: Focus) -> bool:
    """A bare "BK-2", or "and the other one?" while an order is being discussed."""
    label = _likeliest(reading.scores, tuple(Label))
    if reading.names_order:
        return label in (Label.DETAIL, Label.BACKGROUND)
    return label is Label.DETAIL and bool(focus.order_ids)


def _in_doubt(reading: Reading) -> Decision:
    routes = route_scores(reading.scores)
    if reading.names_order and sum(routes[route] for route in _ORDER_ROUTES) >= DOUBTFUL_BELOW:
        return _best(reading.scores, (Route.ORDER_STATUS, Route.REFUND_STATUS), Basis.REFERENCE)
    if sum(routes[route] for route in _SEARCHED) >= WORTH_A_SEARCH:
        return _best(reading.scores, _SEARCHED, Basis.WORTH_A_SEARCH)
    return _best(reading.scores, (Route.HUMAN,), Basis.LOW_CONFIDENCE)


def _with_act(decision: Decision, scores: Scores) -> Decision:
    label, confidence = decision.label, decision.intent.confidence
    sure = label is Label.REFUND_QUOTE or scores[label] >= SURE_ENOUGH_TO_ACT
    if label is Label.REFUND_WITHDRAW and not sure:
        # The status tells the customer that the request still stands.
        intent = Intent(route=Route.REFUND_STATUS, confidence=confidence)
    else:
        # A quote opens nothing, and offers to make the request.
        acts = {Label.REFUND_REQUEST: RefundAct.REQUEST, Label.REFUND_WITHDRAW: RefundAct.WITHDRAW}
        act = acts.get(label, RefundAct.QUOTE) if sure else RefundAct.QUOTE
        intent = Intent(route=Route.REFUND_REQUEST, confidence=confidence, act=act)
    return Decision(intent, label, Basis.MODEL if sure else Basis.DOUBTFUL_ACT)


def _best(scores: Scores, among: tuple[Route, ...], basis: Basis) -> Decision:
    routes = route_scores(scores)
    route = max(among, key=routes.__getitem__)
    intent = Intent(route=route, confidence=routes[route])
    return Decision(intent, _likeliest(scores, LABELS_OF_ROUTE[route]), basis)


def _likeliest(scores: Scores, among: tuple[Label, ...]) -> Label:
    return max(among, key=scores.__getitem__)
