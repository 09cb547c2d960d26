import os
import shutil

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider

from countersign_cli.stack import nats_server
from tests.support.claude_stand_in import ClaudeStandIn
from tests.support.harness import Harness
from tests.support.servers import Nats, Postgres
from tests.support.weaviate import WHERE_WEAVIATE_IS, weaviate  # noqa: F401

_WHERE_DOWNLOADS_ARE = (
    "COUNTERSIGN_CACHE_DIR",
    "COUNTERSIGN_CONDA_CHANNEL",
    "COUNTERSIGN_EMBEDDING_FOLDER",
)


def pytest_configure():
    trace.set_tracer_provider(TracerProvider())
    # A developer's own keys and settings must not reach the services under test.
    for name in list(os.environ):
        ours = name.startswith(("COUNTERSIGN_", "ANTHROPIC_", "OTEL_"))
        if ours and name not in (*_WHERE_DOWNLOADS_ARE, *WHERE_WEAVIATE_IS):
            del os.environ[name]


@pytest.fixture(scope="session")
def nats_program():
    return nats_server.find_or_fetch(print)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    folder = tmp_path_factory.mktemp("postgres")
    server = Postgres(folder)
    yield server
    server.stop()
    shutil.rmtree(folder / "data")


@pytest.fixture
async def harness(nats_program, postgres, tmp_path_factory):
    """A broker and databases that no other test has used."""
    harness = Harness(Nats(nats_program, tmp_path_factory.mktemp("nats")), postgres)
    try:
        await harness.open()
        yield harness
    finally:
        await harness.close()


@pytest.fixture
def claude():
    """Set its `respond`, and give a service its `settings`."""
    with ClaudeStandIn() as stand_in:
        yield stand_in
