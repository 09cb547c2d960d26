"""The Prometheus metrics that every service has. No label holds anything that a caller wrote."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

REQUESTS = Histogram(
    "countersign_http_request_seconds",
    "Time to the first byte of an answer.",
    ["service", "method", "route", "status"],
    buckets=_SECONDS,
)
EVENTS = Histogram(
    "countersign_event_seconds",
    "Time to handle one delivery, by what became of it.",
    ["service", "subject", "result"],
    buckets=_SECONDS,
)
TOKENS = Counter(
    "countersign_model_tokens", "Tokens that the provider reported.", ["model", "kind"]
)
MODEL_FAILURES = Counter(
    "countersign_model_failures", "Calls to Claude that failed, or had no budget.", ["reason"]
)

# These are read when Prometheus asks, so that they cost a turn nothing.
DEPENDENCY_UP = Gauge(
    "countersign_dependency_up", "1 while a dependency is usable.", ["service", "dependency"]
)
CONSUMER_LAG = Gauge(
    "countersign_consumer_lag", "Events stored but not yet handled.", ["service", "subject"]
)
DEAD_LETTERS = Gauge("countersign_dead_letters", "Events that wait for an operator.", ["service"])
OUTBOX_AGE = Gauge(
    "countersign_outbox_oldest_seconds", "Age of the oldest event not yet sent.", ["service"]
)
FAILING_DELIVERIES = Gauge(
    "countersign_deliveries_failing",
    "Calls to the outside world that have failed and are still being tried.",
    ["service", "queue"],
)
