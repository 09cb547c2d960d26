"""Trace context, carried in message headers and outbox rows."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from countersign_contracts.conversation import Step
from countersign_contracts.topology import ServiceName

tracer = trace.get_tracer("countersign")
_propagator = TraceContextTextMapPropagator()


def configure_tracing(service: ServiceName) -> None:
    resource = Resource.create({"service.name": f"countersign-{service}"})
    trace.set_tracer_provider(TracerProvider(resource=resource))


def current_context() -> dict[str, str]:
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier


def trace_id_of(carrier: Mapping[str, str]) -> str:
    span = trace.get_current_span(_propagator.extract(carrier))
    return trace.format_trace_id(span.get_span_context().trace_id)


@contextmanager
def continued(
    carrier: Mapping[str, str],
    name: str,
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    attributes: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """A span under the one that `carrier` was taken from."""
    with tracer.start_as_current_span(
        name,
        _propagator.extract(carrier),
        kind,
        attributes,
        # An exception's message can quote a customer, so a span gets only its type.
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield
        except Exception as error:
            span.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise


class Stopwatch:
    """Times one step of a turn, from its creation."""

    def __init__(self, service: ServiceName, name: str) -> None:
        self._service, self._name, self._started = service, name, time.perf_counter()

    def step(self, *, model: str | None = None, **result: Any) -> Step:
        elapsed_ms = round(1000 * (time.perf_counter() - self._started), 2)
        return Step(
            service=self._service,
            name=self._name,
            latency_ms=elapsed_ms,
            model=model,
            result=result,
        )
