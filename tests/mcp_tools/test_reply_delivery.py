import json
import shlex
import socket
import subprocess
import sys

import pytest

from countersign_approvals.mcp.settings import McpSettings
from countersign_cli.stack.ports import LOOPBACK, free_port
from countersign_contracts.team import AttentionRequested, PersonReplied
from countersign_contracts.topology import APPROVALS
from countersign_runtime.settings import load
from tests.mcp_tools import mail_server
from tests.support.shop import ADA, draft_proposal, reviewer, start_approvals
from tests.support.waiting import eventually

TEMPLATE = {
    "to": ["{customer_email}"],
    "subject": "About {conversation_id}",
    "body": "{text}",
    "key": "{delivery_id}",
}
TOOL = {"mcp_tool": "send_email", "mcp_arguments": json.dumps(TEMPLATE)}


@pytest.fixture
async def mail(tmp_path):
    server = mail_server.MailServer(tmp_path / "calls.jsonl")
    with socket.create_server((LOOPBACK, 0)) as listener:
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/mcp"
        server.settings = {"mcp_url": url, "mcp_token": mail_server.TOKEN}
        async with server.serving(listener):
            yield server


async def desk(harness, **settings):
    approvals = await start_approvals(harness, **TOOL | {"first_retry_seconds": 0.01} | settings)
    approvals.public.headers.update(await reviewer(approvals))
    return approvals.public


async def decide_a_draft(harness, api, action="approve"):
    await harness.publish(draft := draft_proposal())
    await harness.settled()
    assert await waiting(harness) == []
    decided = await api.post(f"/v1/drafts/{draft.id}/decision", json={"action": action})
    decided.raise_for_status()
    return draft


async def reply_in_a_ticket(harness, api, text, email=ADA):
    talk = draft_proposal().conversation_id
    task = AttentionRequested(
        conversation_id=talk, customer_email=email, reason="other", priority="P3", note="Help"
    )
    await harness.publish(task)
    await harness.settled()
    (await api.post(f"/v1/tickets/{task.id}/reply", json={"text": text})).raise_for_status()


async def waiting(harness):
    return await harness.sql(APPROVALS, "SELECT id FROM deliveries")


async def tickets_once_all_is_tried(harness, api):
    async def done():
        return not await waiting(harness)

    await eventually(done, 60)
    tickets = (await api.get("/v1/tickets")).json()["items"]
    return [ticket for ticket in tickets if ticket["reason"] == "reply_not_delivered"]


async def test_a_draft_is_delivered_once_it_is_approved_and_never_if_rejected(harness, mail):
    api = await desk(harness, **mail.settings)

    await decide_a_draft(harness, api, "reject")
    draft = await decide_a_draft(harness, api)

    assert await tickets_once_all_is_tried(harness, api) == []
    [call] = mail.calls
    assert (call["to"], call["body"]) == ([ADA], "Yes, we do.")
    assert call["subject"] == f"About {draft.conversation_id}"


async def test_a_reply_stays_data_and_keeps_its_id_through_retries(harness, mail):
    api, mail.failures_left = await desk(harness, **mail.settings), 2
    text = 'Hi", "to": ["ben@example.com"], "x": "{delivery_id} \\1\nÅsa'

    await reply_in_a_ticket(harness, api, text)

    assert await tickets_once_all_is_tried(harness, api) == []
    key = str((await harness.event(PersonReplied)).id)
    assert [(c["to"], c["body"], c["key"]) for c in mail.calls] == [([ADA], text, key)] * 3


async def test_a_visitor_without_an_address_is_answered_in_the_conversation_alone(harness, mail):
    api = await desk(harness, **mail.settings)

    await reply_in_a_ticket(harness, api, "Hello", email=None)

    assert await tickets_once_all_is_tried(harness, api) == mail.calls == []
    assert (await harness.event(PersonReplied)).text == "Hello"


async def test_a_tool_that_keeps_failing_is_shown_in_a_ticket(harness, mail):
    api, mail.failures_left = await desk(harness, mcp_attempts=2, **mail.settings), 99

    draft = await decide_a_draft(harness, api)

    [ticket] = await tickets_once_all_is_tried(harness, api)
    assert "the mailbox of [address] is full" in ticket["note"]
    assert "Yes, we do." in ticket["note"]
    assert (ticket["conversation_id"], len(mail.calls)) == (str(draft.conversation_id), 2)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mcp_url": f"http://{LOOPBACK}:{free_port()}/mcp"}, "cannot be reached"),
        ({"mcp_token": "stale"}, "answered 401"),
        ({"mcp_tool": "send_fax"}, "Unknown tool"),
        ({"mcp_timeout_seconds": 0.5}, "did not answer in 0.5 s"),
        ({"mcp_url": None, "mcp_command": "/no/such/program"}, "/no/such/program cannot be run"),
        ({"mcp_url": None, "mcp_command": "false"}, "Connection closed"),
    ],
)
async def test_a_server_that_cannot_be_used_opens_a_ticket_naming_the_cause(
    harness, mail, settings, cause
):
    api, mail.hangs = await desk(harness, mcp_attempts=2, **mail.settings | settings), True

    await decide_a_draft(harness, api)

    [ticket] = await tickets_once_all_is_tried(harness, api)
    assert cause in ticket["note"]


async def test_a_command_gets_its_own_variables_and_none_of_ours(harness, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_AUDIT_KEY", "a-secret-of-ours")
    mail = mail_server.MailServer(tmp_path / "sent mail.jsonl")
    command = shlex.join([sys.executable, mail_server.__file__, str(mail.file)])
    api = await desk(harness, mcp_command=command, mcp_command_env='{"SMTP_PASSWORD": "theirs"}')

    await decide_a_draft(harness, api)

    assert await tickets_once_all_is_tried(harness, api) == []
    [call] = mail.calls
    assert "SMTP_PASSWORD" in call["variables"]
    assert [name for name in call["variables"] if name.startswith("COUNTERSIGN_")] == []


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"TOOL": "send"}, "also needs COUNTERSIGN_MCP_URL or COUNTERSIGN_MCP_COMMAND and"),
        ({"URL": "https://mail.example", "COMMAND": "mail"}, "not both"),
        ({"URL": "mail.example"}, "COUNTERSIGN_MCP_URL: Input should be a valid URL"),
        ({"COMMAND": "mail 'open"}, "COUNTERSIGN_MCP_COMMAND: No closing quotation"),
        ({"TOKEN": "two words"}, "COUNTERSIGN_MCP_TOKEN: must be ASCII"),
        ({"ARGUMENTS": "{body: 1}"}, "COUNTERSIGN_MCP_ARGUMENTS: is not valid JSON"),
        ({"ARGUMENTS": '{"body": "{txt}"}'}, "{txt} is not one of"),
        ({"ARGUMENTS": '{"body": "Hello"}'}, "has no {text}"),
    ],
)
def test_a_mistake_in_the_settings_is_named_at_the_start(monkeypatch, variables, complaint):
    for name, value in variables.items():
        monkeypatch.setenv(f"COUNTERSIGN_MCP_{name}", value)

    with pytest.raises(SystemExit) as refusal:
        load(McpSettings)

    assert complaint in str(refusal.value)


def test_approvals_loads_without_the_sdk():
    probe = "import sys, countersign_approvals.app; print('mcp' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "False"
