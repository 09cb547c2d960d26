"""The internal route behind `countersign classify`."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, StringConstraints

from countersign_classifier.decision import Basis, Context, decide
from countersign_classifier.labels import Label
from countersign_classifier.reader import Reader
from countersign_contracts.base import Frozen
from countersign_contracts.conversation import RefundAct, Route

Message = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]


class Messages(Frozen):
    texts: list[Message] = Field(max_length=100)


class Classification(Frozen):
    route: Route
    confidence: float
    act: RefundAct | None
    label: Label
    basis: Basis


def classify_routes(reader: Reader) -> APIRouter:
    router = APIRouter()

    async def classify_one(text: str) -> Classification:
        decision = decide(await reader.read(text), Context())
        intent = decision.intent
        return Classification(
            route=intent.route,
            confidence=round(intent.confidence, 3),
            act=intent.act if intent.route is Route.REFUND_REQUEST else None,
            label=decision.label,
            basis=decision.basis,
        )

    @router.post("/classify")
    async def classify(messages: Messages) -> list[Classification]:
        """Decides each text as the first message of a conversation."""
        # One by one, so that customers' turns are read in between.
        return [await classify_one(text) for text in messages.texts]

    return router
