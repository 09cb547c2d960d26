"""From the model's scores to a route. Doubt always resolves towards what changes nothing."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from countersign_classifier.routing.labels import ANSWERS, LABELS_OF_ROUTE, Label, Scores, total
from countersign_classifier.routing.normalizing import words
from countersign_classifier.routing.traits import TraitScores, with_traits
from countersign_contracts.conversation import (
    Embedding,
    Focus,
    Intent,
    Outcome,
    RefundAct,
    Route,
    Speaker,
    Turn,
)

MAY_BE_BACKING_OUT = 0.25
PLAUSIBLE_ANSWER = 0.3
LIKELY_ANSWER = 0.5
SURE_ENOUGH_TO_ACT = 0.65
SURE_ENOUGH_TO_FALL_SILENT = 0.8
SURE_IN_ANOTHER_LANGUAGE = 0.8
LONGEST_SHORT_ANSWER = 8

SEARCHED = (Route.QUESTION, Route.OUT_OF_SCOPE)
_STATUS_ROUTES = (Route.ORDER_STATUS, Route.REFUND_STATUS)
_ORDER_ROUTES = (*_STATUS_ROUTES, Route.REFUND_REQUEST)
# "The blue teapot" is as strange to the model as any trivia, so neither is a new subject.
_MAY_BE_AN_ANSWER = (*ANSWERS, Label.BACKGROUND, Label.OUT_OF_SCOPE)
_ADDING = frozenset({"and", "also", "too", "plus", "well", "same"})
_EXCEPTING = frozenset({"except", "apart", "but"})
_NO_FOCUS = Focus()


@dataclass(frozen=True)
class Thresholds:
    """The routing gate."""

    route: float = 0.4
    """Below this, no route is taken on its own score."""
    search: float = 0.2
    """From this, a doubtful message is still searched: the retriever has its own gate."""
    p1: float = 0.3
    """Below this, the handoff is P1."""


@dataclass(frozen=True)
class Reading:
    """What a message says on its own."""

    scores: Scores
    request: str
    """The part that was scored."""
    names_order: bool
    traits: TraitScores = field(default_factory=dict)
    foreign: bool = False
    embedding: Embedding | None = None


@dataclass(frozen=True)
class Context:
    """Where the conversation stands. The default is its start."""

    focus: Focus = _NO_FOCUS
    last_reply: str = ""
    last_outcome: Outcome | None = None

    @classmethod
    def of(cls, turn: Turn) -> Self:
        if not turn.history:
            return cls()
        replies = [message for message in turn.history if message.role is not Speaker.CUSTOMER]
        if replies and (last := replies[-1]).focus:
            return cls(turn.focus, last.text, last.outcome)
        # Once anything else has been said to the customer, "ok" no longer accepts an older offer.
        return cls(Focus(order_ids=turn.focus.order_ids))


class Basis(StrEnum):
    """Which rule decided, for the turn's record."""

    GUARD = "guard"
    MODEL = "model"
    CLAUDE = "claude"
    FAILURE = "failure"
    ADDITION = "adds_to_refund"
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


def decide(reading: Reading, context: Context, gate: Thresholds) -> Decision:
    decision = _routed(reading, context, gate)
    if decision.basis is Basis.ANSWER:
        # "The second one" says nothing of topic or mood, so the question's traits stand.
        return decision
    if _is_a_guess(decision.intent, reading):
        decision = _for_a_person(reading.scores)
    return replace(decision, intent=with_traits(decision.intent, reading.traits))


def _routed(reading: Reading, context: Context, gate: Thresholds) -> Decision:
    scores, focus = reading.scores, context.focus
    if focus.awaiting and _answers_the_question(reading, context):
        return _continuing(focus.awaiting, scores)
    if addition := _added_to_a_refund(reading, context):
        return addition
    if _picks_items(reading):
        # No verb says what to do with them, so the customer gets an offer.
        confidence = total(scores, (Label.DETAIL, Label.REFUND_REQUEST))
        intent = Intent(route=Route.REFUND_REQUEST, confidence=confidence, act=RefundAct.QUOTE)
        return Decision(intent, Label.REFUND_QUOTE, Basis.DOUBTFUL_ACT)
    if _points_at_an_order(reading, focus):
        confidence = total(scores, (Label.DETAIL, Label.BACKGROUND, Label.ORDER_STATUS))
        intent = Intent(route=Route.ORDER_STATUS, confidence=confidence)
        return Decision(intent, Label.ORDER_STATUS, Basis.REFERENCE)
    likeliest = _best(scores, tuple(Route), Basis.MODEL)
    if likeliest.intent.confidence < gate.route:
        return _in_doubt(reading, gate)
    if likeliest.intent.route is Route.REFUND_REQUEST:
        return _with_act(likeliest, scores, context)
    return likeliest


def _is_a_guess(intent: Intent, reading: Reading) -> bool:
    """In another language the model sees little but the order, whatever is asked about it."""
    doubtful = route_scores(reading.scores)[intent.route] < SURE_IN_ANOTHER_LANGUAGE
    return reading.foreign and intent.route in _STATUS_ROUTES and doubtful


def route_scores(scores: Scores) -> dict[Route, float]:
    return {route: total(scores, labels) for route, labels in LABELS_OF_ROUTE.items()}


def _answers_the_question(reading: Reading, context: Context) -> bool:
    scores = reading.scores
    if total(scores, ANSWERS) >= SURE_ENOUGH_TO_ACT:
        return True
    # Accepting an offer opens a refund, so nothing less than a clear answer will do.
    if context.last_outcome is Outcome.REFUND_QUOTE:
        return False
    said = words(reading.request)
    if len(said) > LONGEST_SHORT_ANSWER or scores[Label.REFUND_WITHDRAW] >= MAY_BE_BACKING_OUT:
        return False
    if total(scores, ANSWERS) >= LIKELY_ANSWER:
        return True
    if reading.request.endswith("?") and not reading.names_order:
        return False
    # "Gift card" reads as a help topic, unless it is among the choices that the agent listed.
    listed = set(said) - {"the", "one", "please"} <= set(words(context.last_reply))
    possible = (*_MAY_BE_AN_ANSWER, Label.QUESTION) if listed else _MAY_BE_AN_ANSWER
    return total(scores, possible) >= PLAUSIBLE_ANSWER


def _continuing(awaited: Intent, scores: Scores) -> Decision:
    opens = awaited.route is Route.REFUND_REQUEST and awaited.act is RefundAct.REQUEST
    if opens and scores[Label.NO] >= MAY_BE_BACKING_OUT:
        # However "no" is worded, and whether or not refunds recognises it, it opens nothing.
        awaited = awaited.model_copy(update={"act": RefundAct.QUOTE})
    return Decision(awaited, _likeliest(scores, ANSWERS), Basis.ANSWER)


def _added_to_a_refund(reading: Reading, context: Context) -> Decision | None:
    """A bare "and the mug too", straight after a reply about a refund."""
    if context.last_outcome not in (Outcome.REFUND_PENDING, Outcome.REFUND_DECLINED):
        return None
    said = words(reading.request)
    confidence = total(reading.scores, (Label.DETAIL, Label.REFUND_REQUEST))
    adds = len(said) <= LONGEST_SHORT_ANSWER and _ADDING & {*said[:1], *said[-2:]}
    if not adds or confidence < LIKELY_ANSWER:
        return None
    sure = confidence >= SURE_ENOUGH_TO_ACT and not reading.request.endswith("?")
    act = RefundAct.REQUEST if sure else RefundAct.QUOTE
    intent = Intent(
        route=Route.REFUND_REQUEST, confidence=confidence, act=act, act_in_doubt=not sure
    )
    return Decision(intent, Label.REFUND_REQUEST, Basis.ADDITION)


def _picks_items(reading: Reading) -> bool:
    """A bare "everything except the rug"."""
    bare = _likeliest(reading.scores, tuple(Label)) is Label.DETAIL
    return bare and not _EXCEPTING.isdisjoint(words(reading.request))


def _points_at_an_order(reading: Reading, focus: Focus) -> bool:
    """A bare "BK-2", or "and the other one?" while an order is being discussed."""
    label = _likeliest(reading.scores, tuple(Label))
    if reading.names_order:
        return label in (Label.DETAIL, Label.BACKGROUND)
    return label is Label.DETAIL and bool(focus.order_ids)


def _in_doubt(reading: Reading, gate: Thresholds) -> Decision:
    routes = route_scores(reading.scores)
    if reading.names_order and sum(routes[route] for route in _ORDER_ROUTES) >= gate.route:
        return _best(reading.scores, _STATUS_ROUTES, Basis.REFERENCE)
    if sum(routes[route] for route in SEARCHED) >= gate.search:
        return _best(reading.scores, SEARCHED, Basis.WORTH_A_SEARCH)
    return _for_a_person(reading.scores)


def _for_a_person(scores: Scores) -> Decision:
    intent = Intent(route=Route.HUMAN, confidence=max(route_scores(scores).values()))
    label = _likeliest(scores, LABELS_OF_ROUTE[Route.HUMAN])
    return Decision(intent, label, Basis.LOW_CONFIDENCE)


def _with_act(decision: Decision, scores: Scores, context: Context) -> Decision:
    label, confidence = decision.label, decision.intent.confidence
    sure = label is Label.REFUND_QUOTE or scores[label] >= SURE_ENOUGH_TO_ACT
    # Straight after an order's status, a doubtful "cancel that" is about the order itself.
    after_status = context.last_outcome is Outcome.ORDER_STATUS
    if label is Label.REFUND_WITHDRAW and not sure and not after_status:
        # The status tells the customer that the request still stands.
        intent = Intent(route=Route.REFUND_STATUS, confidence=confidence)
    else:
        # A quote opens nothing, and offers to make the request.
        acts = {Label.REFUND_REQUEST: RefundAct.REQUEST, Label.REFUND_WITHDRAW: RefundAct.WITHDRAW}
        act = acts.get(label, RefundAct.QUOTE) if sure else RefundAct.QUOTE
        intent = Intent(
            route=Route.REFUND_REQUEST, confidence=confidence, act=act, act_in_doubt=not sure
        )
    return Decision(intent, label, Basis.MODEL if sure else Basis.DOUBTFUL_ACT)


def _best(scores: Scores, among: tuple[Route, ...], basis: Basis) -> Decision:
    routes = route_scores(scores)
    route = max(among, key=routes.__getitem__)
    intent = Intent(route=route, confidence=routes[route])
    return Decision(intent, _likeliest(scores, LABELS_OF_ROUTE[route]), basis)


def _likeliest(scores: Scores, among: tuple[Label, ...]) -> Label:
    return max(among, key=scores.__getitem__)
