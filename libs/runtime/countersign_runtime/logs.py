"""One JSON object a line on standard error, from our code and from libraries alike."""

import logging

import structlog
from opentelemetry import trace
from structlog.typing import EventDict, Processor, WrappedLogger


def configure_logs(service: str, level: str) -> None:
    def add_origin(_logger: WrappedLogger, _method: str, entry: EventDict) -> EventDict:
        entry["service"] = service
        span = trace.get_current_span().get_span_context()
        if span.is_valid:
            entry["trace_id"] = trace.format_trace_id(span.trace_id)
        return entry

    enrich: list[Processor] = [
        structlog.processors.TimeStamper(fmt="iso", key="time"),
        structlog.processors.add_log_level,
        add_origin,
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*enrich, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=enrich, processor=structlog.processors.JSONRenderer(default=str)
        )
    )
    # Libraries narrate every request below WARNING, sometimes with what it contained.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for ours in ("countersign_runtime", f"countersign_{service}"):
        logging.getLogger(ours).setLevel(level.upper())
