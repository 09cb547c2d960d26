"""The `servers` fixture, on whichever path this machine takes."""

import socket
import sys

import httpx2
import pytest

from tests.deploy.tools import output_of
from tests.support import containers
from tests.support.local_stack import wait_for
from tests.support.servers import LocalServers, choose_servers

ONE_SPAN = """
from opentelemetry import trace
from countersign_runtime.telemetry.trace_export import exporting_traces
with exporting_traces("gateway", 5):
    with trace.get_tracer("test").start_as_current_span("hello") as span:
        print(format(span.get_span_context().trace_id, "032x"))
    trace.get_tracer_provider().force_flush()
"""


@pytest.fixture
def silent_engine(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("engine") / "s"
    monkeypatch.setenv("DOCKER_HOST", f"unix://{path}")
    monkeypatch.setattr(containers, "ANSWER_SECONDS", 0.1)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        yield


def test_an_engine_that_never_answers_means_local_servers(silent_engine):
    servers = choose_servers(None)

    assert isinstance(servers, LocalServers)
    assert servers.description == "local programs (no Docker engine answers)"


def test_asking_for_containers_without_an_engine_is_an_error(silent_engine):
    with pytest.raises(pytest.UsageError, match="no local Docker engine answers"):
        choose_servers("containers")


def test_jaeger_takes_a_service_s_traces_at_the_same_address_after_a_restart(jaeger):
    jaeger.stop()
    jaeger.start()

    environment = {**jaeger.settings, "OTEL_TRACES_SAMPLER": "always_on"}
    trace_id = output_of(sys.executable, "-c", ONE_SPAN, env=environment).strip()

    url = f"{jaeger.url}/api/traces/{trace_id}"
    (found,) = wait_for(lambda: httpx2.get(url, trust_env=False).json()["data"])
    assert [span["operationName"] for span in found["spans"]] == ["hello"]
