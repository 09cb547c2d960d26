import json
from uuid import uuid4

from click.testing import CliRunner

from countersign_cli.client import Stack
from countersign_cli.main import main
from countersign_gateway.conversations.transcript import Message


class SlowGateway:
    """Accepts a message without a reply, and has one the second time that it is read."""

    def __init__(self):
        asked = {"turn_id": "t2", "role": "customer", "outcome": None, "text": "Hi"}
        earlier = {"turn_id": "t1", "role": "agent", "outcome": "smalltalk", "text": "Earlier"}
        late = Message(id=uuid4(), role="agent", text="Late").model_dump() | {"turn_id": "t2"}
        self._answers = [
            {"conversation_id": "c", "turn_id": "t2"},
            {"messages": [earlier, asked]},
            {"messages": [earlier, asked, late]},
        ]

    def customer_tokens(self, _emails):
        return ["token"]

    def call_as_customer(self, *_, **__):
        return self._answers.pop(0)


def test_a_reply_that_comes_late_is_read_from_the_transcript(monkeypatch):
    monkeypatch.setattr(Stack, "current", SlowGateway)

    result = CliRunner().invoke(main, ["ask", "Hi", "--json"])

    assert json.loads(result.stdout)["text"] == "Late"
