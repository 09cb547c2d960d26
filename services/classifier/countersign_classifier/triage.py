"""Takes a message through the guards, the local model and Claude, stopping at the first to know."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

import structlog

from countersign_classifier import replies
from countersign_classifier.guards.sensitive import needs_a_person
from countersign_classifier.routing.asking_claude import adopt, call_for, is_unsure
from countersign_classifier.routing.decision import (
    Basis,
    Context,
    Decision,
    decide,
    made_safe,
    route_scores,
)
from countersign_classifier.routing.labels import Label
from countersign_classifier.routing.language import KNOWN
from countersign_classifier.routing.message_reader import MessageReader
from countersign_classifier.settings import ClassifierSettings
from countersign_contracts.clauses import Clause
from countersign_contracts.conversation import Handoff, Intent, Reply, Route, Step, Turn
from countersign_contracts.language import ENGLISH, speaking
from countersign_contracts.topology import CLASSIFIER
from countersign_runtime.models.claude.calls import Failure
from countersign_runtime.models.claude.connection import claude_if_keyed
from countersign_runtime.telemetry.tracing import Stopwatch
from countersign_runtime.text.injection import find_injection

log = structlog.get_logger(__name__)

SHORT_ANSWER = 2
"""Words. A "yes please" in the middle of a German conversation does not end it."""
SCREENED_IN_PLACE = 300
"""Characters that take less time to screen than to hand to a thread."""


@dataclass(frozen=True)
class Verdict:
    intent: Intent
    basis: Basis
    steps: tuple[Step, ...]
    reply: Reply | None = None
    """Set when no other service is needed."""
    label: Label | None = None
    injection: str | None = None
    clauses: tuple[Clause, ...] = ()
    language: str = ENGLISH
    """The one to reply in."""


class Triage:
    def __init__(self, settings: ClassifierSettings, reader: MessageReader) -> None:
        self._settings, self._reader, self._claude = settings, reader, claude_if_keyed(settings)

    async def judge(self, turn: Turn, *, may_ask_claude: bool = True) -> Verdict:
        written_in = self._reader.language_of(turn.text, turn.language, opening=not turn.history)
        if turn.focus.awaiting and len(turn.text.split()) <= SHORT_ANSWER and written_in in KNOWN:
            written_in = turn.language
        language = written_in if written_in in KNOWN else turn.language
        with speaking(language):
            verdict = await self._judge(turn, written_in, may_ask_claude)
        return replace(verdict, language=language)

    async def close(self) -> None:
        if self._claude:
            await self._claude.close()

    async def _judge(self, turn: Turn, language: str, may_ask_claude: bool) -> Verdict:
        stopwatch = Stopwatch(CLASSIFIER, "guard")
        if len(turn.text) <= SCREENED_IN_PLACE:
            injection, handoff = self._screen(turn)
        else:
            # Not on the reader's thread, so that a stuck model holds up no sensitive message.
            injection, handoff = await asyncio.to_thread(self._screen, turn)
        blocked = bool(injection) and self._settings.injection == "block"
        found = {"injection": injection, "blocked": blocked} if injection else {}
        if blocked:
            intent, reply = Intent(route=Route.OUT_OF_SCOPE, confidence=1), replies.blocked()
        elif handoff:
            intent, reply = Intent(route=Route.HUMAN, confidence=1), replies.guarded(handoff)
            found["reason"] = handoff.reason
        else:
            flags = (stopwatch.step(model=None, **found),) if injection else ()
            verdict = await self._understand(turn.after(*flags), language, may_ask_claude)
            return replace(verdict, steps=(*flags, *verdict.steps), injection=injection)
        step = stopwatch.step(model=None, route=intent.route, confidence=intent.confidence, **found)
        return Verdict(intent, Basis.GUARD, (step,), reply, injection=injection)

    def _screen(self, turn: Turn) -> tuple[str | None, Handoff | None]:
        handoff = needs_a_person(turn.text)
        if not handoff and turn.customer.vip and self._settings.vip_to_person:
            handoff = replies.VIP
        return find_injection(turn.text), handoff

    async def _understand(self, turn: Turn, language: str, may_ask_claude: bool) -> Verdict:
        stopwatch, settings = Stopwatch(CLASSIFIER, "classify"), self._settings
        try:
            reading = await self._reader.read(turn.text, language)
        except Exception:
            # The same text would fail again, while the customer waited for the watchdog.
            log.exception("the local model failed", turn_id=str(turn.id))
            step = stopwatch.step(model=self._reader.model_name, confidence=0)
            failed = step.model_copy(update={"failure": replies.LOCAL_FAILURE.reason})
            intent, sorry = Intent(route=Route.HUMAN, confidence=0), replies.LOCAL_FAILURE
            return Verdict(intent, Basis.FAILURE, (failed,), replies.guarded(sorry))
        context = Context.of(turn, foreign=language not in KNOWN)
        decision = decide(reading, context, settings.thresholds)
        scores = {route: round(score, 3) for route, score in route_scores(reading.scores).items()}
        found = {"scores": scores, "language": language}
        steps: tuple[Step, ...] = (
            stopwatch.step(model=self._reader.model_name, **_record(decision) | found),
        )
        unsure = is_unsure(decision, reading, context, settings.ask_claude_below)
        if unsure and may_ask_claude and self._claude:
            topics = self._reader.topics
            call = call_for(turn.text, turn.history, settings.classifier_model, topics)
            result = await self._claude.ask(call, turn)
            if not isinstance(result.value, Failure):  # else the local decision stands
                decision = adopt(result.value, decision, reading, topics, settings.thresholds)
                decision = made_safe(decision, reading, context)
            # The turn's record shows what was finally decided, beside the local model's scores.
            decided = steps[0].model_copy(update={"result": _record(decision) | found})
            steps = (decided, *result.steps)
        reply = None
        if decision.intent.route is Route.SMALLTALK:
            reply = replies.smalltalk(decision, turn.history[-1].outcome if turn.history else None)
        elif decision.intent.route is Route.HUMAN:
            reply = replies.handoff(decision, reading.scores, settings.thresholds)
        clauses = tuple(part.as_clause() for part in reading.parts)
        return Verdict(
            decision.intent, decision.basis, steps, reply, decision.label, clauses=clauses
        )


def _record(decision: Decision) -> dict[str, Any]:
    why = {"label": decision.label, "basis": decision.basis}
    return decision.intent.model_dump(mode="json") | why
