"""The Prometheus metrics that every service has."""

from prometheus_client import Counter, Histogram

EVENTS = Histogram(
    "countersign_event_seconds",
    "Time to handle one delivery, by what became of it.",
    ["subject", "result"],
)
TOKENS = Counter(
    "countersign_model_tokens", "Tokens that the provider reported.", ["model", "kind"]
)
