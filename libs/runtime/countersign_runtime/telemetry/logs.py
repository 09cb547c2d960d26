"""One JSON object a line on standard error, from our code and from libraries alike."""

import logging
import time

import structlog
from opentelemetry import trace
from structlog.typing import EventDict, Processor, WrappedLogger

EXPORT_COMPLAINT_SECONDS = 300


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
    handler.addFilter(_FewExportComplaints())
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=enrich, processor=structlog.processors.JSONRenderer(default=str)
        )
    )
    # Libraries narrate every request below WARNING, sometimes with what it contained.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for ours in ("countersign_runtime", f"countersign_{service}"):
        logging.getLogger(ours).setLevel(level.upper())


class _FewExportComplaints(logging.Filter):
    """A dead collector would otherwise earn a traceback for every batch of spans."""

    _quiet_until = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("opentelemetry."):
            return True
        if time.monotonic() < self._quiet_until:
            return False
        self._quiet_until = time.monotonic() + EXPORT_COMPLAINT_SECONDS
        if record.exc_info:
            cause = type(record.exc_info[1]).__name__
            record.msg, record.args, record.exc_info = f"{record.getMessage()} ({cause})", (), None
        return True
