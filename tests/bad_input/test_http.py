import asyncio

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

from countersign_contracts.topology import GATEWAY, RETRIEVER
from tests.retriever.helpers import DELIVERY
from tests.retriever.helpers import start as start_retriever
from tests.support import eventually, shop

LEFT_OUT = r"/events$"  # a stream never ends


def fuzz(running, headers, real_ids):
    """Valid and invalid requests to every operation, also on items that exist."""
    schema = schemathesis.openapi.from_url(f"{running.public.base_url}/openapi.json")
    operations = [found.ok() for found in schema.exclude(path_regex=LEFT_OUT).get_all_operations()]
    for operation in operations:
        modes = (
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        )

        @settings(
            max_examples=12,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(*modes), st.sampled_from([None, *real_ids]))
        def no_server_error(case, real_id):
            if real_id and case.path_parameters:
                case.path_parameters = dict.fromkeys(case.path_parameters, str(real_id))
            case.call_and_validate(headers=headers, checks=[not_a_server_error])

        no_server_error()
    return len(operations)


async def test_schemathesis_finds_no_server_error_in_either_api(harness):
    refunds = await shop.start_refunds(harness, shop.booking())
    retriever = await start_retriever(harness, DELIVERY)
    articles = shop.peer(RETRIEVER, retriever, GATEWAY)
    gateway = await shop.start_gateway(harness, refunds, reply_wait_seconds=0.01, **articles)
    approvals = await shop.start_approvals(harness, refunds, gateway, retriever)
    card = {"message": "My card is 4111 1111 1111 1111"}
    talk = (await gateway.public.post("/v1/chat", json=card, headers=shop.as_customer())).json()
    await harness.publish(draft := shop.draft_proposal())
    request, admin = (
        await shop.request_refund(harness),
        await shop.reviewer(approvals, role="admin"),
    )
    await harness.settled()
    [ticket] = (await approvals.public.get("/v1/tickets", headers=admin)).json()["items"]

    tried = await asyncio.to_thread(fuzz, gateway, shop.as_customer(), [talk["conversation_id"]])
    items = [request.approval_id, draft.id, ticket["id"], talk["turn_id"]]
    tried += await asyncio.to_thread(fuzz, approvals, admin, items)

    assert tried > 25


@pytest.mark.parametrize(
    "body",
    ['{"note": "\\u0000"}', '{"note": "\\ud800", "text": "\\udfff"}', "[" * 30_000, b"\xff\xfe{"],
    ids=["NUL", "surrogate", "deep", "not UTF-8"],
)
async def test_a_body_that_cannot_be_stored_is_refused(harness, body):
    gateway, approvals = await shop.start_gateway(harness), await shop.start_approvals(harness)
    await harness.publish(request := shop.approval_request())
    await harness.settled()
    if isinstance(body, str) and body.startswith("{"):
        body = body.replace("{", '{"action": "approve", ').replace(
            ', "text"', ', "customer_message"'
        )

    for client, path, headers in (
        (gateway.public, "/v1/chat", shop.as_customer()),
        (
            approvals.public,
            f"/v1/approvals/{request.approval_id}/decision",
            await shop.reviewer(approvals),
        ),
        (approvals.public, "/v1/session", {}),
    ):
        json = {"Content-Type": "application/json"}
        response = await client.post(path, content=body, headers=headers | json)

        assert response.status_code in (400, 422) and response.json()["detail"]


async def test_overload_is_turned_away_before_anything_is_stored(harness):
    gateway = await shop.start_gateway(harness, max_requests=2)

    def send():
        return gateway.public.post("/v1/chat", json={"message": "hi"}, headers=shop.as_customer())

    async def both_accepted():
        return len(await harness.sql(GATEWAY, "SELECT id FROM turns")) == 2

    waiting = [asyncio.create_task(send()) for _ in range(2)]
    await eventually(both_accepted)

    refused = await send()

    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert (await gateway.public.get("/readyz")).status_code == 200
    for request in waiting:
        request.cancel()
    assert await both_accepted()
