"""Sends each turn on to the service that can answer it."""

import structlog
from prometheus_client import Counter

from countersign_classifier.routing.decision import SEARCHED
from countersign_classifier.triage import Triage
from countersign_contracts.base import Event, now
from countersign_contracts.conversation import Outcome
from countersign_contracts.dispatch import (
    MessageReceived,
    OrderIntentClassified,
    QuestionClassified,
)

log = structlog.get_logger(__name__)

INJECTIONS = Counter(
    "countersign_injections", "Customers' messages that held prompt injection.", ["kind", "action"]
)


async def route_message(triage: Triage, event: MessageReceived) -> Event | None:
    turn = event.turn
    if turn.expires_at <= now():
        log.info("dropped a turn that the gateway has handed to a person", turn_id=str(turn.id))
        return None
    verdict = await triage.judge(turn)
    turn = turn.model_copy(update={"language": verdict.language})
    if verdict.injection:
        blocked = verdict.reply and verdict.reply.outcome is Outcome.OUT_OF_SCOPE
        INJECTIONS.labels(verdict.injection, "blocked" if blocked else "flagged").inc()
    if verdict.reply:
        return turn.answered(verdict.reply, *verdict.steps)
    turn = turn.after(*verdict.steps)
    # Only the help center knows the shop's subject, so it is searched even for `out_of_scope`.
    if verdict.intent.route in SEARCHED:
        return QuestionClassified.of(turn, verdict.intent)
    return OrderIntentClassified.of(turn, verdict.intent, clauses=verdict.clauses)
