"""Each service with only what its image holds. Too slow for every run: `make test-alone`."""

import sys
from pathlib import Path

import pytest

from countersign_cli.stack.model_download import ensuring_models
from countersign_contracts.topology import ServiceName
from countersign_runtime.models.embedding import EmbeddingSettings
from tests.deploy.rehearsal import Rehearsal
from tests.deploy.tools import ROOT, initialised, output_of

UV = Path(sys.executable).with_name("uv")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    # uv would reuse a cached wheel of ours after an edit to its source.
    build = ("build", "--system-certs", "--no-cache", "--all-packages", "--wheel")
    output_of(UV, *build, "--python", sys.executable, "--out-dir", folder, cwd=ROOT)

    def install(name, *members):
        wheels = [next(folder.glob(f"countersign_{member}-*.whl")) for member in members]
        output_of(UV, "venv", "--python", sys.executable, name, cwd=folder)
        options = ("--system-certs", "--python", folder / name, "-c", ROOT / "constraints.txt")
        output_of(UV, "pip", "install", *options, *wheels, cwd=folder)
        return folder / name / "bin"

    command_line = install("cli", "support")
    services = {name: install(name, "contracts", "runtime", name) for name in ServiceName}
    return services | {"cli": command_line, "release": command_line}


@pytest.fixture(scope="module")
def stack(installed, tmp_path_factory):
    folder, cache = tmp_path_factory.mktemp("stack"), tmp_path_factory.mktemp("cache")
    with ensuring_models():
        pass
    (cache / "models").symlink_to(EmbeddingSettings().cache_dir / "models")
    in_image = {"COUNTERSIGN_CACHE_DIR": str(cache), "HF_HUB_OFFLINE": "1"}
    with Rehearsal(initialised(folder / "deploy"), folder, installed, in_image) as stack:
        for name in ServiceName:
            warm = (installed[name] / "python", ROOT / "deploy" / "warm_cache.py", name)
            output_of(*warm, env=stack.environment(name))
        stack.release()
        stack.start(*ServiceName)
        yield stack


@pytest.mark.parametrize("service", ServiceName)
def test_a_service_is_ready_with_no_other_service_s_code(stack, installed, service):
    packages = installed[service].parent.glob("lib/*/site-packages/countersign_*/__init__.py")
    waiting_for = {name for name, state in stack.readiness(service).items() if state != "ok"}

    assert {package.parent.name for package in packages} == {
        f"countersign_{name}" for name in ("contracts", "runtime", service)
    }
    assert waiting_for == ({"weaviate"} if service == "retriever" else set())


@pytest.mark.parametrize("service", ServiceName)
def test_even_the_modules_that_are_loaded_late_find_their_libraries(stack, installed, service):
    import_all = f"""
import importlib, pkgutil, countersign_{service} as package
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    if not module.name.endswith("__main__"):
        print(importlib.import_module(module.name).__name__)
"""
    imported = output_of(installed[service] / "python", "-c", import_all, cwd=stack.folder)

    assert f"countersign_{service}.app" in imported.split()


def test_the_classifier_starts_from_the_model_that_the_build_trained(stack):
    log = (stack.folder / "classifier.log").read_text()

    assert "started" in log
    assert "training" not in log


def test_a_turn_goes_through_and_the_pages_are_served(stack):
    (turn,) = stack.rows("ask", "Where is my order?")

    assert turn["outcome"] == "order_not_found"
    for address in ("gateway:8000", "approvals:8001"):
        assert stack.request("GET", address, "/", follow_redirects=True).status_code == 200
