import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from sqlalchemy import literal, select

from countersign_contracts.team import PersonReplied
from countersign_runtime.store.deliveries import DELIVERIES, Backoff, Deliveries
from countersign_runtime.telemetry.sampling import UpToRate
from countersign_runtime.telemetry.trace_export import chosen_protocol
from countersign_runtime.telemetry.tracing import current_context, trace_id_of, tracer
from tests.support.probe_service import incoming, outgoing, start_probe
from tests.support.waiting import eventually

TRACE_ID = "ab" * 16
SAMPLED, UNSAMPLED = (f"00-{TRACE_ID}-{'cd' * 8}-{flags}" for flags in ("01", "00"))
TRACED_PROGRAM = """
import time
from countersign_runtime.telemetry.logs import configure_logs
from countersign_runtime.telemetry.trace_export import exporting_traces
from countersign_runtime.telemetry.tracing import continued
configure_logs("refunds", "info")
with exporting_traces("refunds", 5):
    for _ in range(5):
        with continued({}, "turn"):
            time.sleep(0.02)
"""


@pytest.fixture
def spans():
    exporter = InMemorySpanExporter()
    trace.get_tracer_provider().add_span_processor(SimpleSpanProcessor(exporter))
    yield exporter.get_finished_spans
    exporter.shutdown()


def with_a_public_route(service, database):
    app = service.public_app("Test", service._settings.port)

    @app.api_route("/people/{email}", methods=["GET", "POST"])
    async def person(email: str):
        async with database.transaction() as work:
            await work.db.execute(select(literal(email)))
            work.emit(outgoing())


async def test_a_request_is_one_trace_of_our_own_with_nothing_personal_in_it(harness, spans):
    running = await start_probe(harness, with_a_public_route)

    await running.public.get("/people/kim@example.com")
    await running.public.post("/people/kim@example.com?q=kim", headers={"traceparent": SAMPLED})
    await running.stop()

    # An event that a read emits has no recorded parent, so it is not recorded either.
    names = ["INSERT outbox", "POST /people/{email}", "SELECT", "send handoff.requested"]
    assert sorted(span.name for span in spans()) == names
    [trace_id] = {span.context.trace_id for span in spans()}
    assert trace_id != int(TRACE_ID, 16)
    exported = "".join(span.to_json() for span in spans())
    assert "kim" not in exported
    assert "127.0.0.1" not in exported


async def test_an_event_continues_its_trace_and_an_unsampled_one_only_passes_it_on(harness, spans):
    seen = []

    async def handle(_event):
        seen.append(trace_id_of(current_context()))

    await start_probe(harness, lambda service, _: service.bus.on(PersonReplied, handle))
    recorded = incoming()

    for event, parent in ((incoming(), UNSAMPLED), (recorded, SAMPLED)):
        await harness.publish_raw(
            "person.replied", event.model_dump_json(), {"traceparent": parent}
        )
    await harness.settled()

    assert seen == [TRACE_ID, TRACE_ID]
    assert [span.attributes["messaging.message.id"] for span in spans()] == [str(recorded.id)]


async def test_a_delivery_continues_the_trace_that_stored_it(harness):
    if not (await harness.sql("gateway", "SELECT to_regclass('deliveries') AS t"))[0]["t"]:
        await harness.sql("gateway", DELIVERIES, owner=True)
    queues, seen = [], []

    async def perform(delivery):
        seen.append((delivery.body, trace_id_of(current_context())))

    running = await start_probe(
        harness, lambda *parts: queues.append(Deliveries(*parts, "test", perform, Backoff()))
    )
    with tracer.start_as_current_span("request"):
        cause = trace_id_of(current_context())
        async with running.database.transaction() as work:
            await queues[0].add(work, uuid4(), "key", {"n": 1})

    assert await eventually(lambda: seen) == [({"n": 1}, cause)]


def test_the_sampler_keeps_a_burst_and_then_its_rate():
    clock = [0]
    sampler = UpToRate(1, lambda: clock[0])

    def kept_at(second):
        clock[0] = second
        return sum(sampler.should_sample(None, 1, "turn").decision.is_sampled() for _ in range(99))

    assert [kept_at(second) for second in (0, 0, 5, 1000)] == [60, 0, 5, 60]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OTEL_TRACES_EXPORTER", "jaeger"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "collector:4318"),
    ],
)
def test_a_wrong_export_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        chosen_protocol({"OTEL_TRACES_EXPORTER": "otlp", name: value})


def run_traced(port, **settings):
    settings |= {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}", "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-c", TRACED_PROGRAM]
    return subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, check=True, timeout=60
    )


def test_spans_reach_an_otlp_collector_under_the_service_s_own_name():
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append((self.path, self.headers["x-team"], body))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        run_traced(
            server.server_port, OTEL_SERVICE_NAME="shop", OTEL_EXPORTER_OTLP_HEADERS="x-team=care"
        )
        server.shutdown()

    path, team, body = received[0]
    [batch] = ExportTraceServiceRequest.FromString(body).resource_spans
    assert (path, team) == ("/v1/traces", "care")
    assert "shop-refunds" in [each.value.string_value for each in batch.resource.attributes]
    assert batch.scope_spans[0].spans[0].name == "turn"


def test_a_collector_that_never_answers_does_not_keep_a_service_from_stopping():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        done = run_traced(silent.getsockname()[1], OTEL_EXPORTER_OTLP_TIMEOUT="3600")

    assert done.stderr == ""


def test_a_collector_that_is_gone_costs_one_line_in_the_log():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = run_traced(
            closed.getsockname()[1], OTEL_BSP_SCHEDULE_DELAY="5", OTEL_EXPORTER_OTLP_TIMEOUT="0.1"
        )

    [line] = done.stderr.splitlines()
    assert "exception" not in json.loads(line)
