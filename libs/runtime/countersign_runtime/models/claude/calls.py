"""What is asked of a model, and what comes of it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from pydantic import BaseModel

from countersign_contracts.conversation import Step

Output = TypeVar("Output", bound=BaseModel)

THINKING_TOKENS = 4000
"""Far more than low effort takes. A model that thought for longer would miss its deadline."""


class Failure(StrEnum):
    """Recorded in the step. The caller then does what it would do without a key."""

    BUDGET_EXHAUSTED = "budget_exhausted"
    TIMEOUT = "model_timeout"
    UNAVAILABLE = "model_unavailable"
    BAD_KEY = "model_key_refused"
    BAD_REQUEST = "model_request_refused"
    TRUNCATED = "model_truncated"
    REFUSAL = "model_refusal"
    SCHEMA_NOT_ENFORCED = "model_schema_failed"
    INVALID_OUTPUT = "model_invalid_output"


@dataclass(frozen=True)
class Call(Generic[Output]):
    service: str
    name: str
    model: str
    instructions: str
    """Never anyone's text."""
    prompt: str
    output: type[Output]
    reply_tokens: int

    @property
    def max_tokens(self) -> int:
        """Current models think before they reply, and that counts toward the same cap."""
        return THINKING_TOKENS + self.reply_tokens


@dataclass(frozen=True)
class Result(Generic[Output]):
    value: Output | Failure
    steps: tuple[Step, ...]
    """One for each attempt, failed or not. Pass them on, or their tokens go uncounted."""
