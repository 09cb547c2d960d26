"""What the stand-in for Claude says: sensible answers, unless a fault is on."""

import json

from tests.support.claude_stand_in import Says

_INTENTS = {
    "withdraw": ("refund_request", "withdraw"),
    "refund me": ("refund_request", "request"),
    "status of": ("order_status", "request"),
}


class Model:
    def __init__(self):
        self.status, self.delay = 200, 0

    def __call__(self, asked):
        return Says(_output(asked), status=self.status, delay=self.delay)


def _output(asked):
    if "faithfulness" in asked.fields:
        return {"unsupported_claims": [], "faithfulness": 1}
    if "answerable" in asked.fields:
        first_sentence = json.loads(asked.prompt)["passages"][0]["text"].partition(". ")[0]
        return {"answerable": True, "text": first_sentence, "passages": [1], "confidence": 0.9}
    route, act = next(
        (intent for words, intent in _INTENTS.items() if words in asked.prompt),
        ("question", "request"),
    )
    feeling = {"topic": "other", "urgency": "normal", "sentiment": "neutral"}
    return {"route": route, "act": act, "confidence": 0.95} | feeling
