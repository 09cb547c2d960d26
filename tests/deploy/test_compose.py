import json
import re
import shutil

import pytest

from countersign_contracts.topology import ServiceName
from countersign_runtime.bus import broker_setup
from tests.deploy.tools import ROOT, containers, initialised, output_of, program

SETTINGS = """
COUNTERSIGN_STRIPE_API_KEY=rk_live_$tripe#1
ANTHROPIC_API_KEY="sk-ant-1"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return initialised(tmp_path_factory.mktemp("deploy"), SETTINGS)


@pytest.fixture(scope="module")
def compose(folder):
    return containers(folder)


def holders(compose, secret):
    return {name for name, container in compose.items() if secret in json.dumps(container)}


def rightful_holders(name):
    match name.split("."):
        case ["nats", "admin"]:
            return {"release"}
        case ["nats", service]:
            return {service}
        case [server, "postgres"]:
            return {server, "release"}
        case ["postgres", role]:
            return {"release"} if role.endswith("_owner") else {"release", role}
        case [service, "token", caller]:
            return {service, "cli" if caller == "operator" else caller}
        case ["weaviate", _]:
            return {"weaviate", "retriever"}
        case [service, _]:
            return {service}


def test_each_secret_reaches_only_the_containers_that_need_it(folder, compose):
    secrets = json.loads((folder / "secrets" / "secrets.json").read_text())

    found = {name: holders(compose, value) for name, value in secrets.items()}

    assert found == {name: rightful_holders(name) for name in secrets}


def test_the_shop_s_own_keys_arrive_unchanged_and_only_where_they_are_used(compose):
    assert holders(compose, '"rk_live_$tripe#1"') == {"refunds"}
    assert holders(compose, '"sk-ant-1"') == {"classifier", "retriever", "refunds"}


def test_new_permissions_change_the_broker_s_container_so_that_compose_recreates_it(
    compose, folder, tmp_path, monkeypatch
):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(broker_setup, "permissions", lambda _service: {"publish": ["new.subject"]})

    upgraded = containers(initialised(tmp_path, SETTINGS))

    assert upgraded["nats"]["environment"] != compose["nats"]["environment"]


def test_only_the_two_public_ports_are_published_and_only_on_loopback(compose):
    published = {
        (name, port["host_ip"], str(port["target"]))
        for name, container in compose.items()
        for port in container.get("ports", ())
    }

    assert published == {
        (name, "127.0.0.1", compose[name]["environment"]["COUNTERSIGN_PORT"])
        for name in ("gateway", "approvals")
    }


def test_only_approvals_and_the_release_step_can_reach_the_approvals_database(compose):
    networks = compose["approvals-postgres"]["networks"].keys()
    beside = {name for name, other in compose.items() if networks & other["networks"].keys()}
    url = compose["approvals"]["environment"]["COUNTERSIGN_DATABASE_URL"]

    assert beside == {"approvals-postgres", "approvals", "release"}
    assert "@approvals-postgres:" in url


@pytest.mark.parametrize("name", ServiceName)
def test_a_service_runs_confined_in_production_mode_after_the_release_step(compose, name):
    service = compose[name]

    assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
    assert service["build"]["args"] == {"SERVICE": name}
    assert service["environment"]["COUNTERSIGN_ENVIRONMENT"] == "production"
    assert service["depends_on"]["release"]["condition"] == "service_completed_successfully"


def test_every_server_is_pinned_and_all_that_keeps_running_has_a_health_check(compose):
    images = [container["image"] for container in compose.values() if "image" in container]
    unchecked = {name for name, container in compose.items() if "healthcheck" not in container}

    assert [image for image in images if not re.search(r":\d+\.\d+", image)] == []
    assert unchecked == {"release", "cli"}


def test_the_workflows_pass_actionlint():
    workflows = list((ROOT / ".github" / "workflows").glob("*.yml"))

    assert workflows
    assert output_of(program("actionlint"), *workflows, cwd=ROOT) == ""
