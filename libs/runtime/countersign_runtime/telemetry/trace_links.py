"""Joins a later trace, such as a decision's, to the turn that it follows from."""

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator


def link_back(traceparent: str) -> None:
    context = TraceContextTextMapPropagator().extract({"traceparent": traceparent})
    earlier, span = trace.get_current_span(context).get_span_context(), trace.get_current_span()
    if earlier.is_valid and span.is_recording():
        span.add_link(earlier)
        # Zipkin's format has no links, and a tag can also be searched for.
        span.set_attribute("countersign.request.trace_id", trace.format_trace_id(earlier.trace_id))
