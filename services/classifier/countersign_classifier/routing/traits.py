"""What the model says about a message beside its route: its topic, and how it is put."""

from collections.abc import Mapping
from typing import NamedTuple

from countersign_classifier.routing.labels import ACTIONS, AMENDMENTS, CLAIMS, Label
from countersign_contracts.conversation import Intent, Sentiment, Urgency


class Trait(NamedTuple):
    name: str
    value: str


TraitScores = Mapping[str, Mapping[str, float]]
"""For each trait that was learnt, a probability for each of its values."""

TOPIC, OTHER_TOPIC = "topic", "other"
# Topics are not listed, because a shop may add its own.
VALUES: Mapping[str, tuple[str, ...]] = {
    "urgency": tuple(Urgency),
    "sentiment": tuple(Sentiment),
    "frustration": ("low", "high"),
    "complexity": ("low", "high"),
}

_ORDINARY = {"urgency": "normal", "sentiment": "neutral", "frustration": "low", "complexity": "low"}
_COMPLAINTS = (Label.COMPLAINT, Label.SERIOUS_COMPLAINT)
_TOPIC_OF_LABEL = {
    **dict.fromkeys((*ACTIONS, *AMENDMENTS), "orders"),
    **dict.fromkeys((Label.QUESTION, *_COMPLAINTS)),
    Label.ORDER_STATUS: "orders",
    Label.REFUND_REQUEST: "refunds",
    Label.REFUND_QUOTE: "refunds",
    Label.REFUND_WITHDRAW: "refunds",
    Label.REFUND_STATUS: "refunds",
    Label.GOODWILL: "refunds",
    Label.CHANGE_ADDRESS: "delivery",
    Label.NOT_RECEIVED: "delivery",
    Label.RESCHEDULE: "bookings",
    Label.END_SUBSCRIPTION: "billing",
    Label.STOCK: "product",
}


def implied(label: Label, trait: str) -> str | None:
    """What a route's example also teaches, which spares writing plain messages for each trait."""
    if trait == TOPIC:
        return _TOPIC_OF_LABEL.get(label, OTHER_TOPIC)
    if label in CLAIMS and trait == "sentiment":
        return None
    if label in _COMPLAINTS and trait != "complexity":
        return Sentiment.NEGATIVE if trait == "sentiment" else None
    if label is Label.THANKS and trait == "sentiment":
        return Sentiment.POSITIVE
    return _ORDINARY[trait]


def with_traits(intent: Intent, scores: TraitScores) -> Intent:
    found = {
        name: round(values["high"], 3)
        if name in ("frustration", "complexity")
        else max(values, key=values.__getitem__)
        for name, values in scores.items()
    }
    return Intent.model_validate(intent.model_dump() | found)
