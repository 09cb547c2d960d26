import json
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from tests.retriever import helpers
from tests.support.local_stack import PROGRAM
from tests.support.shop import (
    approval_request,
    booking,
    reviewer,
    start_approvals,
    start_refunds,
)


def connected(token, mode="auto", **variables):
    env = {"COUNTERSIGN_REVIEWER_TOKEN": token, **variables}
    return Client(StdioServerParameters(command=str(PROGRAM), args=["mcp"], env=env), mode=mode)


async def as_rae(approvals):
    headers = await reviewer(approvals)
    approvals.public.headers.update(headers)
    token = headers["Authorization"].removeprefix("Bearer ")
    return connected(token, COUNTERSIGN_APPROVALS_URL=str(approvals.public.base_url))


async def answer(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


async def test_a_reviewer_searches_the_help_center(harness):
    retriever = await helpers.start(harness, helpers.DELIVERY, helpers.LOGIN)

    async with await as_rae(await start_approvals(harness, retriever=retriever)) as client:
        best = (await answer(client, "search_help_center", query="courier cost?"))["items"][0]
        assert "is blank" in await refusal(client, "search_help_center", query=" ")
        await retriever.stop()
        assert "unavailable" in await refusal(client, "search_help_center", query="courier")

    assert (best["article_id"], best["url"]) == ("delivery", helpers.DELIVERY["url"])
    assert "€9" in best["text"]


async def test_an_order_is_found_however_its_id_is_typed(harness):
    ids = ("BK-7", "SUB-7", "#1001", "BK-0042")
    refunds = await start_refunds(harness, *map(booking, ids))
    meant = {"BK-7": "BK-7", " bk 7": "BK-7", "order 1001": "#1001", "#42": "BK-0042"}

    async with await as_rae(await start_approvals(harness, refunds)) as client:
        for typed, id in meant.items():
            order = await answer(client, "get_order", order_id=typed)
            assert (order["id"], order["total_minor"]) == (id, 12000)
        assert "BK-7, SUB-7" in await refusal(client, "get_order", order_id="7")
        for missing in ("XY-7", "%", "0"):
            assert "no order" in await refusal(client, "get_order", order_id=missing)
        assert "NUL" in await refusal(client, "get_order", order_id="BK\x007")


async def test_only_pending_approvals_are_listed_a_page_at_a_time(harness):
    approvals = await start_approvals(harness)
    requests = [approval_request(amount) for amount in (100, 250, 12000)]
    for request in requests:
        await harness.publish(request)
        await harness.settled()

    async with await as_rae(approvals) as client:
        decision = f"/v1/approvals/{requests[0].approval_id}/decision"
        await approvals.public.post(decision, json={"action": "reject"})
        first = await answer(client, "list_pending_approvals", limit=1)
        rest = await answer(client, "list_pending_approvals", cursor=first["next"])

    assert [item["amount"] for item in first["items"] + rest["items"]] == ["$2.50", "$120.00"]
    assert rest["next"] is None


async def test_disabling_a_reviewer_ends_their_access_at_once(harness):
    approvals = await start_approvals(harness)
    calls = {
        "list_pending_approvals": {},
        "get_order": {"order_id": "BK-7"},
        "search_help_center": {"query": "courier"},
    }

    async with await as_rae(approvals) as client:
        assert (await answer(client, "list_pending_approvals"))["items"] == []
        await approvals.internal.post("/reviewers/disable", json={"name": "rae"})

        for tool, arguments in calls.items():
            assert "not a current reviewer token" in await refusal(client, tool, **arguments)


async def test_without_an_address_it_asks_the_local_stack(harness, tmp_path):
    approvals = await start_approvals(harness)

    async with connected("wrong", COUNTERSIGN_HOME=str(tmp_path)) as client:
        assert "countersign up" in await refusal(client, "list_pending_approvals")
        running = {"approvals_url": str(approvals.public.base_url)}
        (tmp_path / "stack.json").write_text(json.dumps(running))
        assert "COUNTERSIGN_REVIEWER_TOKEN" in await refusal(client, "list_pending_approvals")
        await approvals.stop()
        assert "cannot be reached" in await refusal(client, "list_pending_approvals")


async def test_there_are_three_tools_and_each_only_reads():
    async with connected("any", mode="legacy") as client:
        tools = (await client.list_tools()).tools

    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "search_help_center": True,
        "get_order": True,
        "list_pending_approvals": True,
    }


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({}, "Set COUNTERSIGN_REVIEWER_TOKEN"),
        ({"COUNTERSIGN_REVIEWER_TOKEN": "Bearer abc"}, "holds a space"),
        ({"COUNTERSIGN_REVIEWER_TOKEN": "abc", "COUNTERSIGN_APPROVALS_URL": "desk"}, "https://"),
    ],
)
def test_a_bad_setting_is_named_on_standard_error_alone(variables, complaint):
    done = subprocess.run([PROGRAM, "mcp"], env=variables, input="", capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (1, "")
    assert complaint in done.stderr
