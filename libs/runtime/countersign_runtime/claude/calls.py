"""What is asked of a model, and what comes of it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from pydantic import BaseModel

from countersign_contracts.conversation import Handoff, Priority, Reply, Step

Output = TypeVar("Output", bound=BaseModel)


class Failure(StrEnum):
    """Each is also the reason of the handoff that follows."""

    BUDGET_EXHAUSTED = "budget_exhausted"
    TIMEOUT = "model_timeout"
    UNAVAILABLE = "model_unavailable"
    BAD_KEY = "model_key_refused"
    BAD_REQUEST = "model_request_refused"
    TRUNCATED = "model_truncated"
    REFUSAL = "model_refusal"
    SCHEMA_NOT_ENFORCED = "model_schema_failed"
    INVALID_OUTPUT = "model_invalid_output"

    def handoff(self) -> Reply:
        return Reply.handing_off(
            "I can't answer that just now, so I've passed it to our team. They will reply here.",
            Handoff(reason=self, priority=Priority.P2),
        )


@dataclass(frozen=True)
class Call(Generic[Output]):
    service: str
    name: str
    model: str
    instructions: str
    """The same for every call, so that the provider can cache it. Never anyone's text."""
    prompt: str
    output: type[Output]
    max_tokens: int


@dataclass(frozen=True)
class Result(Generic[Output]):
    value: Output | Failure
    steps: tuple[Step, ...]
    """One for each attempt, failed or not. Pass them on, or their tokens go uncounted."""
