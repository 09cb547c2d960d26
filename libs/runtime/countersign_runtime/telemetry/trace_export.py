"""Where spans go, as the standard `OTEL_*` variables say. A thread sends them, in batches."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal
from urllib.parse import urlsplit

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter
from opentelemetry.sdk.trace.sampling import ParentBased

from countersign_contracts.topology import ServiceName
from countersign_runtime.telemetry.sampling import UpToRate

Protocol = Literal["otlp", "zipkin"]

LAST_EXPORT_SECONDS = 1.5
OTLP_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
ZIPKIN_ENDPOINT = "OTEL_EXPORTER_ZIPKIN_ENDPOINT"
_OTLP_PROTOCOLS = ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL")


def chosen_protocol(environment: Mapping[str, str]) -> Protocol | None:
    """None if nothing is to be exported. A ValueError names the variable that is wrong."""
    if environment.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return None
    match environment.get("OTEL_TRACES_EXPORTER", "").strip().lower():
        case "none":
            return None
        case "" if not any(map(environment.get, (*OTLP_ENDPOINTS, ZIPKIN_ENDPOINT))):
            return None
        case "" if any(map(environment.get, OTLP_ENDPOINTS)):
            return _checked_otlp(environment)
        case "otlp":
            return _checked_otlp(environment)
        case "zipkin" | "":
            _check_address(environment, ZIPKIN_ENDPOINT)
            return "zipkin"
    raise ValueError("OTEL_TRACES_EXPORTER: should be otlp, zipkin or none")


@contextmanager
def exporting_traces(service: ServiceName, per_second: float) -> Iterator[None]:
    try:
        protocol = chosen_protocol(os.environ)
    except ValueError as error:
        raise SystemExit(f"Invalid settings: {error}") from None
    # With nowhere to send them, turns still get ids for the logs, and record nothing.
    default_sampler = ParentBased(UpToRate(per_second if protocol else 0))
    # One environment often serves all five, so the given name is only the first half.
    name = f"{os.environ.get('OTEL_SERVICE_NAME') or 'countersign'}-{service}"
    provider = TracerProvider(
        sampler=None if os.environ.get("OTEL_TRACES_SAMPLER") else default_sampler,
        resource=Resource.create({"service.name": name}),
        shutdown_on_exit=False,
    )
    if protocol:
        delay = None if os.environ.get("OTEL_BSP_SCHEDULE_DELAY") else 1000
        batches = BatchSpanProcessor(_exporter(protocol), schedule_delay_millis=delay)
        provider.add_span_processor(batches)
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        # The SDK would wait half a minute for a collector that does not answer.
        last_export = threading.Thread(target=provider.shutdown, daemon=True)
        last_export.start()
        last_export.join(LAST_EXPORT_SECONDS)


def _checked_otlp(environment: Mapping[str, str]) -> Protocol:
    for name in OTLP_ENDPOINTS:
        _check_address(environment, name)
    given = next(filter(environment.get, _OTLP_PROTOCOLS), None)
    if given and environment[given].strip() != "http/protobuf":
        raise ValueError(f"{given}: only http/protobuf is supported, usually on port 4318")
    return "otlp"


def _check_address(environment: Mapping[str, str], name: str) -> None:
    if (url := environment.get(name)) and not url.startswith(("http://", "https://")):
        raise ValueError(f"{name}: should begin http:// or https://")


def _exporter(protocol: Protocol) -> SpanExporter:
    """Each takes time and memory to import, which a service without it is spared."""
    if protocol == "otlp":
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        return OTLPSpanExporter()
    from opentelemetry.exporter.zipkin.json import ZipkinExporter

    zipkin = ZipkinExporter(max_tag_value_length=2048)
    # A proxy named in the environment could not reach this machine's own Jaeger.
    zipkin.session.trust_env = urlsplit(zipkin.endpoint).hostname != "127.0.0.1"
    return zipkin
