"""The shop that is timed: the demo's articles and policy, and customers whose wording varies."""

import json
import random
from dataclasses import dataclass
from datetime import timedelta
from itertools import count, islice
from pathlib import Path

import click

from countersign_benchmarks.timing import call
from countersign_cli import demo
from countersign_cli.client import Stack
from countersign_cli.commands.articles import import_articles
from countersign_contracts.base import now
from countersign_contracts.topology import APPROVALS, REFUNDS

ORDERS_EACH = 3

_DEMO = Path(demo.__file__).parent
_OPENINGS = ("", "Hi! ", "Hello, ", "Quick one: ", "Good morning. ", "Hey there, ", "Sorry, ")
_ENDINGS = ("", " Thanks.", " Thank you!", " Cheers.")


@dataclass(frozen=True)
class Kind:
    name: str
    outcomes: tuple[str, ...]
    wordings: tuple[str, ...]


STATUS = Kind(
    "order_status",
    ("order_status",),
    (
        "what is the status of {}?",
        "when is my booking {}?",
        "could you check on {} for me?",
        "I'd like an update on {}.",
        "is {} still confirmed?",
    ),
)
CLEAR_QUESTION = Kind(
    "clear_question",
    ("answered",),
    (
        "how long does standard delivery take?",
        "how do I reset my password?",
        "which payment methods do you accept?",
        "how do I pack a return?",
        "what do you do with my personal data?",
    ),
)
# Far enough from the articles' words to need the second opinion, which may go either way.
DOUBTFUL_QUESTION = Kind(
    "doubtful_question",
    ("answered", "suggested", "handoff", "out_of_scope"),
    (
        "does someone have to be in while the cleaners work?",
        "do I have to provide a vacuum and sprays?",
        "is there a charge for postage on small baskets?",
        "can I split the cost across two cards?",
        "do you fix wardrobes to the wall?",
    ),
)
REQUEST = Kind(
    "refund_request",
    ("refund_pending",),
    ("please cancel {} and refund me.", "I want to cancel booking {} and get my money back."),
)


class Customer:
    """Has one conversation, and words their messages the same way in every run."""

    def __init__(self, url: str, number: int, token: str) -> None:
        self._url, self._number, self._random = url, number, random.Random(number)
        self.token = token
        self.conversation_id: str | None = None
        self.approval_id: str | None = None

    def ask(self, kind: Kind) -> None:
        pick = self._random.choice
        wording = pick(kind.wordings).format(pick(_order_ids(self._number)))
        message = pick(_OPENINGS) + wording + pick(_ENDINGS)
        body = {"message": message, "conversation_id": self.conversation_id}
        reply = call(self._url, self.token, body)
        if reply.get("outcome") not in kind.outcomes:
            raise click.ClickException(f"{message!r} should get {kind.outcomes[0]}: {reply}")
        self.conversation_id = reply["conversation_id"]
        self.approval_id = reply["approval_id"] or self.approval_id


class BenchShop:
    def __init__(self, stack: Stack) -> None:
        self._stack, self._numbers = stack, count(10_000)
        stack.call(REFUNDS, "PUT", "/policy", json={"toml": (_DEMO / "policy.toml").read_text()})
        import_articles(stack, _DEMO / "articles")
        lead = {"name": "bench", "role": "lead"}
        self._reviewer = stack.call(APPROVALS, "POST", "/reviewers", json=lead)["token"]

    def new_customers(self, how_many: int) -> list[Customer]:
        emails = {n: f"customer{n}@example.com" for n in islice(self._numbers, how_many)}
        booking = {
            "currency": "USD",
            "status": "scheduled",
            "starts_at": (now() + timedelta(days=9)).isoformat(),
            "lines": [{"name": "Window washing", "unit_price": "80.00"}],
        }
        orders = (
            booking | {"id": id, "customer_email": email}
            for number, email in emails.items()
            for id in _order_ids(number)
        )
        self._stack.call(REFUNDS, "POST", "/orders", content="\n".join(map(json.dumps, orders)))
        tokens = self._stack.customer_tokens(list(emails.values()))
        url = f"{self._stack.gateway_url}/v1/chat"
        return [Customer(url, number, token) for number, token in zip(emails, tokens, strict=True)]

    def approve(self, approval_id: str) -> None:
        url = f"{self._stack.approvals_url}/v1/approvals/{approval_id}/decision"
        call(url, self._reviewer, {"action": "approve"})


def _order_ids(customer: int) -> list[str]:
    return [f"BK-{customer * ORDERS_EACH + n}" for n in range(ORDERS_EACH)]
