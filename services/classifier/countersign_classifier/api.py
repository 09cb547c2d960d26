"""The internal route behind `countersign classify`."""

from datetime import timedelta
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter
from pydantic import Field, StringConstraints

from countersign_classifier.routing.decision import Basis
from countersign_classifier.routing.labels import Label
from countersign_classifier.triage import Triage
from countersign_contracts.base import Frozen, now
from countersign_contracts.clauses import Clause
from countersign_contracts.conversation import Customer, RefundAct, Route, Sentiment, Turn, Urgency

Message = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]


class Messages(Frozen):
    texts: list[Message] = Field(max_length=100)


class Classification(Frozen):
    route: Route
    confidence: float
    act: RefundAct | None
    label: Label | None
    basis: Basis
    reason: str | None
    injection: str | None
    topic: str
    urgency: Urgency
    sentiment: Sentiment
    frustration: float
    complexity: float
    language: str
    clauses: tuple[Clause, ...]


def _first_turn(text: str) -> Turn:
    return Turn(
        id=uuid4(),
        conversation_id=uuid4(),
        customer=Customer(email="operator@example.com"),
        text=text,
        asked_at=now(),
        expires_at=now() + timedelta(minutes=1),
    )


def classify_routes(triage: Triage) -> APIRouter:
    router = APIRouter()

    async def classify_one(text: str) -> Classification:
        # Claude's tokens are budgeted by the gateway, which these messages do not pass.
        verdict = await triage.judge(_first_turn(text), may_ask_claude=False)
        intent, handoff = verdict.intent, verdict.reply.handoff if verdict.reply else None
        return Classification(
            route=intent.route,
            confidence=round(intent.confidence, 3),
            act=intent.act if intent.route is Route.REFUND_REQUEST else None,
            label=verdict.label,
            basis=verdict.basis,
            reason=handoff.reason if handoff else None,
            injection=verdict.injection,
            language=verdict.language,
            clauses=verdict.clauses,
            **intent.model_dump(exclude={"route", "confidence", "act"}),
        )

    @router.post("/classify")
    async def classify(messages: Messages) -> list[Classification]:
        """Decides each text as the first message of a conversation."""
        # One by one, so that customers' turns are read in between.
        return [await classify_one(text) for text in messages.texts]

    return router
