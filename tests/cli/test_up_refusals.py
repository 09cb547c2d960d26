import socket

import click
import pytest

from countersign_cli.stack import nats_server, postgres_server
from countersign_cli.stack.ports import LOOPBACK, free_port
from tests.support.local_stack import LocalStack


@pytest.fixture
def stack(tmp_path):
    return LocalStack(tmp_path)


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """An empty cache, and a package channel that refuses connections."""
    monkeypatch.setenv("COUNTERSIGN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("COUNTERSIGN_CONDA_CHANNEL", f"http://{LOOPBACK}:{free_port()}/channel")
    monkeypatch.setenv("no_proxy", LOOPBACK)


@pytest.mark.parametrize("offset", [0, 1])
def test_a_busy_port_is_named_with_a_way_out(stack, offset):
    with socket.create_server((LOOPBACK, stack.port + offset)):
        message = stack.refusal("up", "--port", str(stack.port))

    assert f"Port {stack.port + offset}" in message
    assert "--port N" in message


def test_a_command_without_a_stack_says_to_start_one(stack):
    assert "no stack is running: start `countersign up`" in stack.refusal("ask", "Hello")


def test_a_home_that_is_a_file_is_refused(stack):
    stack.home.touch()

    assert "Set COUNTERSIGN_HOME" in stack.refusal("up")


def test_a_damaged_secrets_file_is_named_and_left_alone(stack):
    stack.home.mkdir()
    (stack.home / "secrets.json").write_text("{")

    assert "secrets.json is damaged" in stack.refusal("up", "--port", str(stack.port))
    assert (stack.home / "secrets.json").read_text() == "{"


def test_a_failed_nats_download_gives_each_source_s_reason_and_what_to_install(
    offline, monkeypatch
):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)

    with pytest.raises(click.ClickException) as failure:
        nats_server.find_or_fetch(print)

    assert "Debian: this machine has no apt-get" in failure.value.message
    assert "conda-forge: " in failure.value.message
    assert "put nats-server 2.9.10 or later on PATH" in failure.value.message


def test_existing_data_is_never_opened_by_another_major_version_of_postgres(offline, tmp_path):
    (tmp_path / "PG_VERSION").write_text("99\n")

    with pytest.raises(click.ClickException, match=r"needs Postgres 99.*could not be downloaded"):
        postgres_server.find_or_fetch(tmp_path, print)


def test_a_model_that_cannot_be_loaded_stops_the_start_and_says_what_to_do(stack, tmp_path):
    message = stack.refusal(
        "up", "--port", str(stack.port), COUNTERSIGN_EMBEDDING_FOLDER=str(tmp_path / "missing")
    )

    assert "Could not load the embedding model" in message
    assert "COUNTERSIGN_EMBEDDING_FOLDER" in message
