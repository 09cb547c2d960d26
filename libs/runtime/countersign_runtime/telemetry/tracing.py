"""Trace context, carried in message headers and outbox rows."""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from opentelemetry import context, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from countersign_contracts.conversation import Step
from countersign_contracts.topology import ServiceName

tracer = trace.get_tracer("countersign")
_propagator = TraceContextTextMapPropagator()


def current_context() -> dict[str, str]:
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier


def trace_id_of(carrier: Mapping[str, str]) -> str:
    span = trace.get_current_span(_propagator.extract(carrier))
    return trace.format_trace_id(span.get_span_context().trace_id)


def continued(
    carrier: Mapping[str, str],
    name: str,
    kind: trace.SpanKind = trace.SpanKind.INTERNAL,
    attributes: Mapping[str, str] | None = None,
) -> AbstractContextManager[trace.Span]:
    """A span under the one that `carrier` was taken from, or else the first of a new trace."""
    return span_under(_propagator.extract(carrier), name, kind, attributes)


def unrecorded() -> AbstractContextManager[trace.Span]:
    """A trace id for the logs, which also tells the services we call to record nothing."""
    ids = trace.SpanContext(random.getrandbits(128), random.getrandbits(64), is_remote=False)
    return trace.use_span(trace.NonRecordingSpan(ids))


@contextmanager
def span_under(
    parent: context.Context | None,
    name: str,
    kind: trace.SpanKind,
    attributes: Mapping[str, str] | None,
) -> Iterator[trace.Span]:
    """With no `parent`, it goes under the current span."""
    span = tracer.start_span(name, parent, kind, attributes)
    token = context.attach(trace.set_span_in_context(span))
    try:
        yield span
    except Exception as error:
        mark_failed(span, type(error).__name__)
        raise
    finally:
        context.detach(token)
        span.end()


def mark_failed(span: trace.Span, error_type: str) -> None:
    """An exception's message can quote a customer, so a span gets only its type."""
    span.set_attribute("error.type", error_type)
    span.set_status(trace.StatusCode.ERROR, error_type)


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
