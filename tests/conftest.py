import gc
import os

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider

from tests.support.claude_stand_in import ClaudeStandIn
from tests.support.harness import Harness
from tests.support.servers import CHOICE, choose_servers
from tests.support.weaviate import WHERE_WEAVIATE_IS, weaviate  # noqa: F401

_WHERE_DOWNLOADS_ARE = (
    "COUNTERSIGN_CACHE_DIR",
    "COUNTERSIGN_CONDA_CHANNEL",
    "COUNTERSIGN_EMBEDDING_FOLDER",
)
_SLOW_FOLDERS = ("browser", "chaos", "cli", "deploy", "evals")
_SERVERS = pytest.StashKey()


def pytest_configure(config):
    config.stash[_SERVERS] = choose_servers(os.environ.get(CHOICE))
    trace.set_tracer_provider(TracerProvider())
    # A developer's own keys and settings must not reach the services under test.
    for name in list(os.environ):
        ours = name.startswith(("COUNTERSIGN_", "ANTHROPIC_", "OTEL_"))
        if ours and name not in (CHOICE, *_WHERE_DOWNLOADS_ARE, *WHERE_WEAVIATE_IS):
            del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a file at a time, the slow ones first, and all that share the demo stack."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder == "browser" else f"{folder}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: item.path.parent.name not in _SLOW_FOLDERS)
    # Every library is loaded by now, and each full collection would scan them all.
    gc.freeze()


def pytest_report_header(config):
    return f"servers: {config.stash[_SERVERS].description}"


@pytest.fixture(scope="session")
def servers(pytestconfig):
    """Makes NATS, Postgres, Weaviate and Jaeger: in containers if Docker answers, else locally."""
    return pytestconfig.stash[_SERVERS]


@pytest.fixture(scope="session")
def postgres(servers, tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def jaeger(servers, tmp_path_factory):
    with servers.jaeger(tmp_path_factory.mktemp("jaeger")) as server:
        server.start()
        yield server


@pytest.fixture
async def harness(servers, postgres, tmp_path_factory):
    """A broker and databases that no other test has used."""
    with servers.nats(tmp_path_factory.mktemp("nats")) as nats:
        harness = Harness(nats, postgres)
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
