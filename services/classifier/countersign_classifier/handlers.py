"""Sends each turn on to the service that can answer it."""

import structlog

from countersign_classifier import replies
from countersign_classifier.decision import Context, decide, route_scores
from countersign_classifier.reader import Reader
from countersign_contracts.base import Event, now
from countersign_contracts.conversation import (
    MessageReceived,
    OrderIntentClassified,
    QuestionClassified,
    Route,
)
from countersign_contracts.topology import CLASSIFIER
from countersign_runtime.tracing import Stopwatch

log = structlog.get_logger(__name__)


async def route_message(reader: Reader, event: MessageReceived) -> Event | None:
    turn = event.turn
    if turn.expires_at <= now():
        log.info("dropped a turn that the gateway has handed to a person", turn_id=str(turn.id))
        return None
    stopwatch = Stopwatch(CLASSIFIER, "classify")
    reading = await reader.read(turn.text)
    decision = decide(reading, Context.of(turn))
    intent = decision.intent
    step = stopwatch.step(
        model=reader.model_name,
        **intent.model_dump(mode="json"),
        label=decision.label,
        basis=decision.basis,
        scores={route: round(score, 3) for route, score in route_scores(reading.scores).items()},
    )
    match intent.route:
        case Route.ORDER_STATUS | Route.REFUND_REQUEST | Route.REFUND_STATUS:
            return OrderIntentClassified.of(turn.after(step), intent)
        # Only the help center knows the shop's subject, so it is searched either way.
        case Route.QUESTION | Route.OUT_OF_SCOPE:
            return QuestionClassified.of(turn.after(step), intent)
        case Route.SMALLTALK:
            return turn.answered(replies.smalltalk(decision), step)
        case Route.HUMAN:
            return turn.answered(replies.handoff(decision, reading.scores), step)
