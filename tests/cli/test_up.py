"""One stack, shared because it is slow to start. Each test uses orders of its own."""

import json
import os
import re
import signal
import stat
import subprocess
from datetime import timedelta

import httpx2
import psutil
import pytest

from countersign_contracts.base import now
from tests.support.local_stack import LocalStack, is_alive, wait_for

SERVICES = ("gateway", "classifier", "retriever", "refunds", "approvals")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    stack = LocalStack(
        tmp_path_factory.mktemp("a stack"),
        COUNTERSIGN_RATE_LIMIT_PER_MINUTE="0",
        COUNTERSIGN_SHOP_TOKEN="a token that is meant for refunds alone",
        PGSSLMODE="require",
    )
    yield stack
    stack.stop()


@pytest.fixture
def stack(shared):
    if not shared.running:
        shared.start()
    return shared


def get(url, token):
    return httpx2.get(url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)


def demo_token(stack):
    return re.search(r"Bearer (\S+)'", stack.printed)[1]


def approvals(stack, query="", token=None):
    return get(f"{stack.info['approvals_url']}/v1/approvals?{query}", token or demo_token(stack))


def ask(stack, text, *flags):
    [reply] = stack.rows("ask", text, *flags)
    return reply


def as_maya(stack, path):
    token = stack.run("token", "maya@example.com").stdout.strip()
    return get(stack.info["gateway_url"] + path, token).json()


def test_the_printed_commands_walk_through_the_refund_loop(stack):
    script = (
        stack.printed.partition("In another terminal:")[2]
        .partition(" payouts list")[0]
        .rpartition("\n")[0]
    )
    environment = stack.environment | {"no_proxy": "127.0.0.1"}

    pasted = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)

    assert pasted.returncode == 0, pasted.stderr
    assert "Source: " in pasted.stdout
    talk = re.search(r"\[refund_pending\].* (\S+)", pasted.stdout)[1]

    def payment_notices():
        messages = as_maya(stack, f"/v1/conversations/{talk}")["messages"]
        return [message["text"] for message in messages if message["outcome"] == "refund_paid"]

    [notice] = wait_for(payment_notices)
    assert "$240.00" in notice
    payouts = stack.rows("payouts", "list")
    assert [(payout["order_id"], payout["amount_minor"]) for payout in payouts] == [
        ("BK-1042", 24000)
    ]


def test_ask_continues_only_the_customer_s_own_conversation(stack):
    talk = ask(stack, "Hello")["conversation_id"]

    assert ask(stack, "Thanks", "--conversation", talk)["conversation_id"] == talk
    assert "no conversation" in stack.refusal(
        "ask", "Hello", "--conversation", talk, "--as", "omar@example.com"
    )


def test_commands_name_what_is_wrong_with_their_input(stack):
    assert "not an email address" in stack.refusal("token", "maya")
    assert "is blank" in stack.refusal("ask", " ")


def test_a_second_up_on_the_same_home_is_refused_and_disturbs_nothing(stack):
    before = stack.info

    message = stack.refusal("up", "--port", str(stack.port + 2))

    assert f"already running at {before['gateway_url']}" in message
    assert "COUNTERSIGN_HOME" in message
    assert stack.info == before


def test_each_service_s_process_holds_only_its_own_secrets(stack):
    secrets = json.loads((stack.home / "secrets.json").read_text())
    seen = {name: str(psutil.Process(stack.info["pids"][name][0]).environ()) for name in SERVICES}

    def holders(value):
        return [name for name in SERVICES if value in seen[name]]

    assert holders(secrets["approvals.signing_key"]) == ["approvals"]
    assert holders(secrets["postgres.refunds"]) == holders("for refunds") == ["refunds"]
    assert holders(secrets["nats.admin"]) == holders(secrets["postgres.postgres"]) == []
    for name in ("secrets.json", "nats/nats.conf"):
        assert stat.S_IMODE((stack.home / name).stat().st_mode) == 0o600


def test_doctor_finds_nothing_wrong_with_the_demo(stack):
    passed = {row["check"] for row in stack.rows("doctor") if row["status"] == "ok"}

    assert passed >= {*SERVICES, "signing key", "policy", "reviewers", "articles"}


def test_a_turn_is_one_trace_in_a_jaeger_that_keeps_to_loopback_and_is_restarted(stack):
    if not stack.info["jaeger_url"]:
        pytest.skip("Jaeger cannot be had on this machine")
    [pid] = stack.info["pids"]["jaeger"]
    assert {each.laddr.ip for each in psutil.Process(pid).net_connections()} == {"127.0.0.1"}
    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: "jaeger is ready again" in stack.printed)

    trace_id = ask(stack, "Where is order BH-2210?")["trace_id"]

    def has_every_hop():
        found = get(f"{stack.info['jaeger_url']}/api/traces/{trace_id}", "-").text
        return all(f"countersign-{name}" in found for name in ("gateway", "classifier", "refunds"))

    wait_for(has_every_hop)


@pytest.mark.parametrize("name", ["refunds", "nats", "postgres"])
def test_a_killed_child_is_restarted_and_the_stack_answers_again(stack, name):
    [pid] = stack.info["pids"][name]
    lingering = psutil.Process(pid).children()

    os.kill(pid, signal.SIGKILL)
    wait_for(lambda: f"{name} is ready again" in stack.printed)

    assert stack.info["pids"][name] not in ([], [pid])
    assert not any(map(is_alive, lingering))
    wait_for(lambda: "[order_status]" in stack.run("ask", "Where is order BH-2210?").stdout)


def test_children_that_hang_are_restarted_and_those_that_waited_for_them_are_not(stack):
    before, printed = stack.info["pids"], len(stack.printed)
    hung = {"classifier", "nats", "postgres"}

    for name in hung:
        os.kill(before[name][0], signal.SIGSTOP)
    wait_for(lambda: all(f"{name} is ready again" in stack.printed[printed:] for name in hung), 180)

    assert {name for name, pids in stack.info["pids"].items() if pids != before[name]} == hung
    wait_for(lambda: "[order_status]" in stack.run("ask", "Where is order BH-2210?").stdout)


def test_stopping_leaves_no_process_and_a_later_start_keeps_the_data_and_refreshes_the_demo(stack):
    talk = ask(stack, "Please cancel BK-1046 and refund me", "--as", "omar@example.com")
    query, processes = f"conversation_id={talk['conversation_id']}", stack.descendants()
    [approval] = wait_for(lambda: approvals(stack, query).json()["items"])

    stack.stop(signal.SIGINT)

    assert stack.process.returncode == 0
    assert len(processes) > 7
    assert not any(map(is_alive, processes))
    assert not (stack.home / "stack.json").exists()

    last_week = (now() - timedelta(days=7)).isoformat()
    (stack.home / "demo.json").write_text(json.dumps({"dated_at": last_week}))
    stack.start()

    assert "Opening the demo shop" not in stack.printed
    assert approvals(stack, query).json()["items"] == [approval]
    assert "Moving the demo orders' dates" in stack.printed
    suggested = re.search(r'ask "(Please cancel .*)"', stack.printed)[1]
    assert ask(stack, suggested)["outcome"] == "refund_pending"


def test_a_killed_up_leaves_no_child_and_a_real_shop_starts_again_without_the_demo(stack):
    token, processes = demo_token(stack), stack.descendants()
    order = {"id": "A-1", "customer_email": "al@shop.test", "currency": "USD", "status": "pending"}
    order |= {"placed_at": now().isoformat(), "lines": [{"name": "Lamp", "unit_price": "40.00"}]}
    (stack.folder / "orders.jsonl").write_text(json.dumps(order))
    stack.rows("orders", "import", "orders.jsonl")

    stack.stop(signal.SIGKILL)

    wait_for(lambda: not any(map(is_alive, processes)))
    assert "no stack is running" in stack.refusal("token", "maya@example.com")

    stack.start()
    assert "starts without the demo" in stack.printed
    assert "Demo login" not in stack.printed
    assert get(f"{stack.info['approvals_url']}/demo/tour", "-").status_code == 404
    assert approvals(stack, token=token).status_code == 401
    cancel = ask(stack, "Please cancel BK-1045 and refund me", "--as", "maya@example.com")
    assert cancel["outcome"] == "refund_pending"


def test_a_service_that_cannot_start_shows_why_and_nothing_is_left_running(shared):
    shared.stop()
    port = str(shared.port)

    message = shared.refusal("up", "--empty", "--port", port, COUNTERSIGN_JWT_SECRET="short")

    assert "gateway exited with status 1 while starting" in message
    assert "COUNTERSIGN_JWT_SECRET" in message
    assert not (shared.home / "postgres/postmaster.pid").exists()
    assert not (shared.home / "stack.json").exists()
