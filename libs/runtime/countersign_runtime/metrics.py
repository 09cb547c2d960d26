"""The Prometheus metrics that every service has."""

from prometheus_client import Histogram

EVENTS = Histogram(
    "countersign_event_seconds",
    "Time to handle one delivery, by what became of it.",
    ["subject", "result"],
)
