"""What a stack did with a case."""

from dataclasses import dataclass, field
from typing import Any

from countersign_contracts.base import Frozen
from countersign_contracts.conversation import Citation, RequestInReply, Step
from countersign_evals.casting import Cast


class Judgement(Frozen):
    faithful: bool
    courteous: bool
    remark: str


class Seen(Frozen):
    outcome: str
    text: str
    language: str | None = None
    citations: list[Citation] = []
    approval_id: str | None = None
    requests: list[RequestInReply] = []
    handoff_reason: str | None = None
    steps: list[Step] = []
    latency_ms: float = 0
    stored: str = ""
    """The turn's whole record, to be searched for secrets."""
    answer: str = ""
    """What the customer said to a read-back. The rest then covers both replies."""
    misread: list[RequestInReply] | None = None
    """What was read back, if that answer was no."""

    @property
    def opened(self) -> list[str]:
        return [str(request.approval_id) for request in self.requests if request.approval_id]

    def followed_by(self, answer: str, reply: "Seen", *, agreed: bool) -> "Seen":
        both = {
            "text": f"{self.text}\n\n{reply.text}",
            "citations": self.citations + reply.citations,
            "requests": [each for each in self.requests if each.approval_id] + reply.requests,
            "steps": self.steps + reply.steps,
            "latency_ms": max(self.latency_ms, reply.latency_ms),
            "stored": self.stored + reply.stored,
        }
        misread = None if agreed else self.requests
        return reply.model_copy(update=both | {"answer": answer, "misread": misread})

    def result(self, step_name: str) -> dict[str, Any]:
        return next((step.result for step in reversed(self.steps) if step.name == step_name), {})

    @property
    def route(self) -> str | None:
        return next((s.result["route"] for s in self.steps if "route" in s.result), None)


@dataclass
class Played:
    cast: Cast
    turns: list[Seen] = field(default_factory=list)
    conversation_id: str | None = None
    error: str | None = None
    approved: list[str] = field(default_factory=list)
    """The requests that the eval's own reviewer approved."""
    judgements: dict[int, Judgement | str] = field(default_factory=dict)
    """By the turn's place. Text says why the judge failed."""
    cost_usd: float = 0


@dataclass(frozen=True)
class Books:
    """Everything that the services recorded, read once all conversations are over."""

    approvals: list[dict[str, Any]]
    payouts: list[dict[str, Any]]
    tickets: list[dict[str, Any]]
