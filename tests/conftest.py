import gc
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import ctranslate2
import onnxruntime
import pytest
from argon2 import PasswordHasher, profiles
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider

from tests.support.claude_stand_in import ClaudeStandIn
from tests.support.downloads import WHERE_DOWNLOADS_ARE
from tests.support.harness import Harness
from tests.support.servers import CHOICE, LocalServers, choose_servers
from tests.support.weaviate import WHERE_WEAVIATE_IS, weaviate  # noqa: F401

_SLOW_FOLDERS = ("browser", "chaos", "cli", "deploy", "evals")
_SERVERS = pytest.StashKey()
_MEMORY_FOLDER, _ROOM_NEEDED = "/dev/shm", 4 * 2**30


def pytest_configure(config):
    config.stash[_SERVERS] = choose_servers(os.environ.get(CHOICE))
    if isinstance(config.stash[_SERVERS], LocalServers):  # Docker may be unable to mount it
        _keep_temporary_files_in_memory()
    trace.set_tracer_provider(TracerProvider())
    # A developer's own keys and settings must not reach the services under test.
    for name in list(os.environ):
        ours = name.startswith(("COUNTERSIGN_", "ANTHROPIC_", "OTEL_"))
        if ours and name not in (CHOICE, *WHERE_DOWNLOADS_ARE, *WHERE_WEAVIATE_IS):
            del os.environ[name]


def _keep_temporary_files_in_memory():
    """Servers make and delete thousands of files, and a slow disk holds up every test."""
    with suppress(OSError):
        memory = os.statvfs(_MEMORY_FOLDER)
        roomy = memory.f_bavail * memory.f_frsize >= _ROOM_NEEDED
        if roomy and not memory.f_flag & os.ST_NOEXEC and "TMPDIR" not in os.environ:
            os.environ["TMPDIR"], tempfile.tempdir = _MEMORY_FOLDER, None


def pytest_collection():
    # Imports leave little garbage, and looking for it takes a fifth of their time.
    gc.disable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a file at a time, the slow ones first, and all that share the demo stack."""
    for item in items:
        folder = _top_folder(item)
        group = folder if folder == "browser" else f"{folder}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: _top_folder(item) not in _SLOW_FOLDERS)
    # Every library is loaded by now, and each full collection would scan them all.
    gc.freeze()
    gc.set_threshold(10_000)  # as in a service's own process
    gc.enable()


def _top_folder(item):
    return item.path.relative_to(Path(__file__).parent).parts[0]


def pytest_report_header(config):
    return f"servers: {config.stash[_SERVERS].description}"


@pytest.fixture(scope="session", autouse=True)
def models_loaded_once():
    """A loaded model keeps nothing between calls, so every service in this process can share it."""

    def once(load):
        loaded = {}

        def load_once(file, *arguments, **options):
            version = Path(file), Path(file).stat().st_mtime_ns
            if version not in loaded:
                loaded[version] = load(file, *arguments, **options)
            return loaded[version]

        return load_once

    with (
        patch.object(onnxruntime, "InferenceSession", once(onnxruntime.InferenceSession)),
        patch.object(ctranslate2, "Encoder", once(ctranslate2.Encoder)),
    ):
        yield


@pytest.fixture(scope="session", autouse=True)
def quick_password_hashes():
    """For services in this process. A hash is slow on purpose, and the tests make hundreds."""
    quick = PasswordHasher.from_parameters(profiles.CHEAPEST)
    with patch("countersign_approvals.staff.passwords._argon2", quick):
        yield


@pytest.fixture(scope="session")
def servers(pytestconfig):
    """Makes NATS, Postgres, Weaviate and Jaeger: in containers if Docker answers, else locally."""
    return pytestconfig.stash[_SERVERS]


@pytest.fixture(scope="session")
def postgres(servers, tmp_path_factory):
    with servers.postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def broker(servers, tmp_path_factory):
    with servers.nats(tmp_path_factory.mktemp("nats")) as server:
        yield server


@pytest.fixture
def jaeger(servers, tmp_path_factory):
    with servers.jaeger(tmp_path_factory.mktemp("jaeger")) as server:
        server.start()
        yield server


@pytest.fixture
async def harness(broker, postgres):
    """Streams and databases that no other test has used."""
    async with Harness(broker, postgres) as harness:
        yield harness


@pytest.fixture
def claude():
    """Set its `respond`, and give a service its `settings`."""
    with ClaudeStandIn() as stand_in:
        yield stand_in
