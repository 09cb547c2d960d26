"""From the model's scores to a route.

Refunds passes on whatever turns out to be a question, and asks before it acts on a doubt. So a
message that may concern an order goes there.
"""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from countersign_classifier.routing.labels import (
    ACTIONS,
    AMENDMENTS,
    LABELS_OF_ROUTE,
    STATUSES,
    Label,
    Scores,
    likeliest,
    total,
)
from countersign_classifier.routing.reading import Reading
from countersign_classifier.routing.traits import with_traits
from countersign_contracts.conversation import Intent, Outcome, RefundAct, Route, Speaker, Turn

MIGHT, FAIRLY_LIKELY, LIKELY, SURE, CERTAIN = 0.25, 0.5, 0.65, 0.8, 0.9

SEARCHED = (Route.QUESTION, Route.OUT_OF_SCOPE)
STATUS_ROUTES = (Route.ORDER_STATUS, Route.REFUND_STATUS)
ORDER_ROUTES = (*STATUS_ROUTES, Route.REFUND_REQUEST)
_OF_ORDERS = (*ACTIONS, *STATUSES, Label.STOCK)
_FOLLOW_UPS = (Label.DETAIL, *AMENDMENTS, Label.NO)
_OF_A_REQUEST = (Outcome.REFUND_PENDING, Outcome.REQUEST_PENDING, Outcome.REFUND_STATUS)
_ENDING_IT = (Label.GREETING, Label.THANKS, Label.GOODBYE, Label.IDENTITY, Label.YES)
_ACTS = {Label.REFUND_QUOTE: RefundAct.QUOTE, Label.REFUND_WITHDRAW: RefundAct.WITHDRAW}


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
class Context:
    """Where the conversation stands. The default is its start."""

    awaiting: bool = False
    """Refunds has asked something."""
    order_outcome: Outcome | None = None
    """Of the last reply, if that was about an order and asked nothing."""
    foreign: bool = False
    """The message is in a language that the agent does not speak."""

    @classmethod
    def of(cls, turn: Turn, *, foreign: bool = False) -> Self:
        replies = [message for message in turn.history if message.role is not Speaker.CUSTOMER]
        if not replies or not (focus := replies[-1].focus):
            # Once anything else has been said to the customer, "ok" no longer accepts an offer.
            return cls(foreign=foreign)
        awaiting = turn.focus.awaiting is not None
        outcome = replies[-1].outcome if focus.order_ids and not awaiting else None
        return cls(awaiting, outcome, foreign)


class Basis(StrEnum):
    """Which rule decided, for the turn's record."""

    GUARD = "guard"
    MODEL = "model"
    CLAUDE = "claude"
    FAILURE = "failure"
    ANSWER = "answer_to_question"
    CLAUSE = "clause"
    FOLLOW_UP = "follow_up"
    REFERENCE = "order_reference"
    OTHER_LANGUAGE = "other_language"
    WORTH_A_SEARCH = "worth_a_search"
    LOW_CONFIDENCE = "low_confidence"


@dataclass(frozen=True)
class Decision:
    intent: Intent
    label: Label
    """The likeliest label on the intent's route."""
    basis: Basis


def decide(reading: Reading, context: Context, gate: Thresholds) -> Decision:
    decision = (
        _needing_a_person(reading, gate)
        or _about_an_order(reading, context, gate)
        or _by_its_score(reading, gate)
    )
    decision = replace(decision, intent=with_traits(decision.intent, reading.traits))
    return made_safe(decision, reading, context)


def made_safe(decision: Decision, reading: Reading, context: Context) -> Decision:
    """What holds whether the local model or Claude chose the route."""
    route = decision.intent.route
    if context.foreign and route is not Route.HUMAN and _needs_translating(route, reading, context):
        return rerouted(decision, Route.HUMAN, reading, Basis.OTHER_LANGUAGE)
    acting = (*ACTIONS, *_FOLLOW_UPS, Label.YES) if context.awaiting else ACTIONS
    # The status routes promise refunds that there is nothing to act on.
    if route in STATUS_ROUTES and reading.strongest(acting) >= FAIRLY_LIKELY:
        return rerouted(decision, Route.REFUND_REQUEST, reading, Basis.CLAUSE)
    return decision


def rerouted(decision: Decision, route: Route, reading: Reading, basis: Basis) -> Decision:
    other = _taking(route, decision.intent.confidence, reading, basis)
    changed = other.intent.model_dump(include={"route", "act"})
    return replace(other, intent=decision.intent.model_copy(update=changed))


def route_scores(scores: Scores) -> dict[Route, float]:
    return {route: total(scores, labels) for route, labels in LABELS_OF_ROUTE.items()}


def _needing_a_person(reading: Reading, gate: Thresholds) -> Decision | None:
    if (serious := reading.strongest((Label.SERIOUS_COMPLAINT,))) >= SURE:
        intent = Intent(route=Route.HUMAN, confidence=serious)
        return Decision(intent, Label.SERIOUS_COMPLAINT, Basis.MODEL)
    best = _best(reading, tuple(Route), Basis.MODEL)
    if best.intent.route is not Route.HUMAN or best.intent.confidence < gate.route:
        return None
    holds_a_request = best.label is Label.COMPLAINT and reading.strongest(ACTIONS) >= LIKELY
    return None if holds_a_request else best


def _about_an_order(reading: Reading, context: Context, gate: Thresholds) -> Decision | None:
    scores = reading.scores
    if context.order_outcome and (follows := total(scores, _FOLLOW_UPS)) >= FAIRLY_LIKELY:
        # "And the other one?" and "I meant the other one" ask for more of the same.
        points = likeliest(scores) in (Label.DETAIL, Label.CORRECT)
        same = points and context.order_outcome is Outcome.ORDER_STATUS
        route = Route.ORDER_STATUS if same else Route.REFUND_REQUEST
        return _taking(route, follows, reading, Basis.FOLLOW_UP)
    best = _best(reading, tuple(Route), Basis.MODEL)
    if best.intent.route in ORDER_ROUTES and best.intent.confidence >= gate.route:
        return best
    if context.awaiting:
        return _taking(Route.REFUND_REQUEST, 1, reading, Basis.ANSWER)
    if context.order_outcome in _OF_A_REQUEST and total(scores, _ENDING_IT) < FAIRLY_LIKELY:
        # A change of mind can take any words at all.
        return _taking(Route.REFUND_REQUEST, 1, reading, Basis.FOLLOW_UP)
    asks = total(scores, (Label.QUESTION, Label.OUT_OF_SCOPE))
    if (clause := reading.strongest(_OF_ORDERS)) >= (LIKELY if asks >= SURE else FAIRLY_LIKELY):
        routes = {route: reading.strongest(LABELS_OF_ROUTE[route]) for route in ORDER_ROUTES}
        return _taking(max(routes, key=routes.__getitem__), clause, reading, Basis.CLAUSE)
    # In a question, what looks like a reference is often a model, an error or a postcode.
    if reading.has_number and asks < (CERTAIN if reading.names_order else FAIRLY_LIKELY):
        bare = likeliest(scores) in (Label.DETAIL, Label.BACKGROUND)
        route = Route.ORDER_STATUS if bare else Route.REFUND_REQUEST
        return _taking(route, best.intent.confidence, reading, Basis.REFERENCE)
    return None


def _by_its_score(reading: Reading, gate: Thresholds) -> Decision:
    best, routes = _best(reading, tuple(Route), Basis.MODEL), route_scores(reading.scores)
    if best.intent.confidence >= gate.route:
        return best
    if sum(routes[route] for route in SEARCHED) >= gate.search:
        return _best(reading, SEARCHED, Basis.WORTH_A_SEARCH)
    return _taking(Route.HUMAN, best.intent.confidence, reading, Basis.LOW_CONFIDENCE)


def _needs_translating(route: Route, reading: Reading, context: Context) -> bool:
    """Whether it is about an order or money. An address abroad, when one was asked for, is not."""
    if context.awaiting:
        return reading.strongest(_OF_ORDERS) >= FAIRLY_LIKELY
    return route in ORDER_ROUTES or reading.has_amount or reading.strongest(_OF_ORDERS) >= MIGHT


def _best(reading: Reading, among: tuple[Route, ...], basis: Basis) -> Decision:
    routes = route_scores(reading.scores)
    route = max(among, key=routes.__getitem__)
    return _taking(route, routes[route], reading, basis)


def _taking(route: Route, confidence: float, reading: Reading, basis: Basis) -> Decision:
    labels = LABELS_OF_ROUTE[route]
    label = likeliest(reading.scores, labels)
    if basis is Basis.CLAUSE:
        label = max(labels, key=lambda label: reading.strongest((label,)))
    intent = Intent(route=route, confidence=confidence, act=_ACTS.get(label, RefundAct.REQUEST))
    return Decision(intent, label, basis)
