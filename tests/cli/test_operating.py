"""`dead-letters` and `doctor`, pointed by the environment at a service in this process."""

import asyncio
import json
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from countersign_cli.doctor.keys import check_provider_keys, check_signing_pair
from countersign_cli.main import main
from countersign_contracts.topology import GATEWAY
from countersign_runtime.failures import Unacceptable
from tests.support.probe_service import incoming, start_consumer
from tests.support.waiting import eventually


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **settings):
        settings = {f"COUNTERSIGN_{name}": value for name, value in settings.items()}
        settings["COUNTERSIGN_HOME"] = str(tmp_path)
        done = CliRunner().invoke(
            main, [*arguments, "--json"], env=settings, catch_exceptions=False
        )
        done.rows = [json.loads(line) for line in done.stdout.splitlines()]
        return done

    return run


def wrong(done):
    return " ".join(
        f"{row['detail']} {row['fix']}" for row in done.rows if row["status"] == "wrong"
    )


async def test_a_dead_letter_is_found_stays_while_it_fails_and_goes_once_handled(harness, run):
    refusals = [Unacceptable("not today")] * 2

    async def handle(_event):
        if refusals:
            raise refusals.pop()

    running = await start_consumer(harness, handle)
    await harness.publish(incoming())
    await eventually(lambda: harness.dead_letters(GATEWAY))
    where = {"GATEWAY_URL": str(running.internal.base_url), "OPERATOR_TOKEN": "operator-token"}

    async def command(line):
        return await asyncio.to_thread(run, *line.split(), **where)

    listed = await command("dead-letters list")
    assert [(row["id"], row["reason"]) for row in listed.rows] == [("gateway:1", "not today")]
    assert "Set COUNTERSIGN_REFUNDS_URL" in listed.stderr
    assert "gateway has 1" in wrong(await command("doctor"))

    failed = await command("dead-letters retry gateway:1")
    assert (failed.exit_code, failed.rows[0]["reason"]) == (1, "It failed again: not today")

    assert (await command("dead-letters retry --all --service gateway")).exit_code == 0
    assert await harness.dead_letters(GATEWAY) == []


def test_retry_says_what_is_wrong_with_its_arguments(run):
    assert "reads like refunds:3" in run("dead-letters", "retry", "3").stderr
    assert "--all" in run("dead-letters", "retry").stderr


def test_a_deployed_stack_s_missing_token_is_named(run):
    done = run("reviewers", "list", APPROVALS_URL="http://approvals.invalid")

    assert "COUNTERSIGN_OPERATOR_TOKEN_APPROVALS" in done.stderr


def test_doctor_passes_a_fresh_machine_and_writes_nothing(run, tmp_path):
    done = run("doctor")

    assert (done.exit_code, wrong(done)) == (0, "")
    assert "Not running" in done.rows[-1]["detail"]
    assert list(tmp_path.iterdir()) == []


def test_doctor_names_misspelt_and_invalid_settings_but_never_their_values(run):
    done = run(
        "doctor", RATE_LIMT_PER_MINUTE="5", JWT_SECRET="hunter2", STRIPE_API_KEY="pk_hunter2"
    )

    assert done.exit_code == 1
    assert "Did you mean COUNTERSIGN_RATE_LIMIT_PER_MINUTE?" in wrong(done)
    assert "COUNTERSIGN_JWT_SECRET: " in wrong(done)
    assert "should begin sk_ or rk_" in wrong(done)
    assert "hunter2" not in done.output


def test_doctor_gives_the_public_key_that_refunds_lacks():
    signing, other = (b64encode(bytes([n]) * 32).decode() for n in (1, 2))

    found = check_signing_pair(signing, other)

    assert found.status == "wrong"
    assert check_signing_pair(signing, f"{other}, {found.fix.split()[1]}").status == "ok"


def test_doctor_calls_a_provider_only_when_asked(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    seen = []

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["x-api-key"])
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings = {
            "ANTHROPIC_API_KEY": "sk-ant-revoked",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        }
        by_shape, by_calling = (
            next(check_provider_keys(settings, call=call)) for call in (False, True)
        )

    assert (by_shape.status, by_calling.status, seen) == ("ok", "wrong", ["sk-ant-revoked"])
