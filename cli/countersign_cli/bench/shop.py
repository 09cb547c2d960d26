"""The shop that is timed: the demo's articles and policy, and customers whose wording varies."""

import json
import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from countersign_cli import demo
from countersign_cli.bench.timing import CLIENTS, call
from countersign_cli.client import Stack
from countersign_cli.commands.articles import import_articles
from countersign_contracts.base import now
from countersign_contracts.topology import APPROVALS, REFUNDS

_DEMO = Path(demo.__file__).parent
_OPENINGS = ("", "Hi! ", "Hello, ", "Quick one: ", "Good morning. ", "Hey there, ", "Sorry, ")
_ABOUT_AN_ORDER = (
    "what is the status of {}?",
    "when is my booking {}?",
    "could you check on {} for me?",
    "I'd like an update on {}",
    "is {} still confirmed?",
)
_QUESTIONS = (
    "how long does standard delivery take",
    "how do I reset my password",
    "which payment methods do you accept",
    "how do I pack a return",
    "what do you do with my personal data",
)
_ENDINGS = ("", " Thanks.", " Thank you!", " Cheers.")


class BenchShop:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        stack.call(REFUNDS, "PUT", "/policy", json={"toml": (_DEMO / "policy.toml").read_text()})
        import_articles(stack, _DEMO / "articles")
        self._add_bookings((f"BK-{100 + n}", f"regular{n % CLIENTS}") for n in range(3 * CLIENTS))
        self.tokens = stack.customer_tokens([f"regular{n}@example.com" for n in range(CLIENTS)])
        lead = {"name": "bench", "role": "lead"}
        self._reviewer = stack.call(APPROVALS, "POST", "/reviewers", json=lead)["token"]

    def ask_about_an_order(self, n: int) -> Any:
        question = _ABOUT_AN_ORDER[n % len(_ABOUT_AN_ORDER)].format(f"BK-{100 + n % (3 * CLIENTS)}")
        return self.chat(self.tokens[n % CLIENTS], _varied(question, n), "order_status")

    def ask_a_question(self, n: int) -> Any:
        return self.chat(
            self.tokens[n % CLIENTS], _varied(f"{_QUESTIONS[n % len(_QUESTIONS)]}?", n), "answered"
        )

    def open_refunds(self, count: int) -> list[str]:
        """Returns the approvals' ids, once they all wait."""
        names = [f"leaver{time.time_ns()}-{n}" for n in range(count)]
        self._add_bookings((name.upper(), name) for name in names)
        tokens = self._stack.customer_tokens([f"{name}@example.com" for name in names])
        ids = [
            self.chat(token, "Please cancel my booking and refund me", "refund_pending")[
                "approval_id"
            ]
            for token in tokens
        ]
        time.sleep(1)
        return ids

    def approve(self, approval_id: str) -> None:
        url = f"{self._stack.approvals_url}/v1/approvals/{approval_id}/decision"
        call(url, self._reviewer, {"action": "approve"})

    def chat(self, token: str, message: str, expected: str) -> Any:
        reply = call(f"{self._stack.gateway_url}/v1/chat", token, {"message": message})
        if reply.get("outcome") != expected:
            raise click.ClickException(f"{message!r} should get {expected}, and got {reply}")
        return reply

    def _add_bookings(self, owners: Iterable[tuple[str, str]]) -> None:
        booking = {
            "currency": "USD",
            "status": "scheduled",
            "starts_at": (now() + timedelta(days=9)).isoformat(),
            "lines": [{"name": "Window washing", "unit_price": "80.00"}],
        }
        lines = (
            booking | {"id": id, "customer_email": f"{name}@example.com"} for id, name in owners
        )
        self._stack.call(REFUNDS, "POST", "/orders", content="\n".join(map(json.dumps, lines)))


def _varied(text: str, n: int) -> str:
    return f"{_OPENINGS[n % len(_OPENINGS)]}{text}{_ENDINGS[n // 35 % len(_ENDINGS)]}"
