import asyncio

from prometheus_client import REGISTRY

from countersign_contracts.refunds import (
    ApprovalDecided,
    RefundExecute,
    RefundSettled,
    WithdrawalAnswered,
    WithdrawalRequested,
)
from countersign_refunds.signatures import Verifier
from countersign_runtime.http import health
from tests.support.shop import VERIFY_KEY, approval_request, reviewer, start_approvals, turn


async def opened(harness, *requests):
    requests = requests or [approval_request()]
    for request in requests:
        await harness.publish(request)
    await harness.settled()
    return requests[0]


def decide(approvals, request, action="approve", headers=None, **more):
    url = f"/v1/approvals/{request.approval_id}/decision"
    return approvals.public.post(url, json={"action": action, **more}, headers=headers)


async def test_approving_less_signs_a_command_for_that_amount_in_the_reviewers_name(
    harness, approvals
):
    request = await opened(harness)

    decided = (await decide(approvals, request, amount_minor=5000, note="Half used")).json()

    assert (decided["status"], decided["approved_minor"]) == ("approved", 5000)
    command = await harness.event(RefundExecute)
    assert (command.amount_minor, command.reviewer) == (5000, "rae")
    assert Verifier(VERIFY_KEY).accepts(command)
    log = (await approvals.public.get("/v1/audit", params={"subject": decided["id"]})).json()
    assert [(e["actor"], e["action"], e["reason"]) for e in log["items"]][1:] == [
        ("rae", "approval.approved", "Half used")
    ]


async def test_a_rejection_sends_no_command_and_keeps_the_note_from_the_customer(
    harness, approvals
):
    request = await opened(harness)

    await decide(approvals, request, "reject", note="Serial refunder", customer_message="Sorry")
    await harness.settled()

    [news] = await harness.events(ApprovalDecided)
    assert news.customer_message == "Sorry" and "Serial" not in news.model_dump_json()
    assert not await harness.events(RefundExecute)


async def test_one_of_many_racing_decisions_wins_across_replicas(harness, approvals):
    other = await start_approvals(harness)
    request = await opened(harness)

    responses = await asyncio.gather(
        *(decide(one, request, headers=approvals.public.headers) for one in [approvals, other] * 4)
    )
    await harness.settled()

    assert sorted(response.status_code for response in responses) == [200] + [409] * 7
    assert len(await harness.events(RefundExecute)) == 1


async def test_a_decision_that_is_not_exactly_valid_decides_nothing(harness, approvals):
    request = await opened(harness)
    wrong = [{"amount_minor": amount} for amount in (0, -1, 12001, 500.5, "500", True, 10**30)]

    for fields in [*wrong, {"amount": 100}, {"action": "reject", "amount_minor": 1}]:
        assert (await decide(approvals, request, **fields)).status_code == 422, fields

    approval = (await approvals.public.get(f"/v1/approvals/{request.approval_id}")).json()
    assert approval["status"] == "pending"


async def test_only_a_lead_decides_what_needs_one_even_for_less(harness, approvals):
    request = await opened(harness, approval_request(60000, required_role="lead"))
    junior = await reviewer(approvals, "jo", "reviewer")

    assert (await decide(approvals, request, headers=junior, amount_minor=1)).status_code == 403
    assert (await decide(approvals, request, "reject", junior)).status_code == 403
    assert (await decide(approvals, request)).status_code == 200


async def test_a_redelivered_request_does_not_reopen_a_decided_approval(harness, approvals):
    request = await opened(harness)
    await decide(approvals, request, "reject")

    await opened(harness, request, approval_request(approval_id=request.approval_id))

    listed = (await approvals.public.get("/v1/approvals")).json()["items"]
    assert [approval["status"] for approval in listed] == ["rejected"]


async def test_a_withdrawal_racing_a_decision_has_one_winner(harness, approvals):
    requests = [approval_request() for _ in range(8)]
    await opened(harness, *requests)

    async def race(request, head_start):
        withdrawal = WithdrawalRequested(approval_id=request.approval_id, turn=turn("never mind"))
        await harness.publish(withdrawal)
        await asyncio.sleep(head_start)
        approved = (await decide(approvals, request)).status_code == 200
        answer = await harness.event(WithdrawalAnswered, approval_id=request.approval_id)
        assert answer.status == ("approved" if approved else "withdrawn")
        return approved

    await decide(approvals, requests[0])
    won = await asyncio.gather(*(race(one, n / 200) for n, one in enumerate(requests[1:])))
    await harness.settled()

    assert len(await harness.events(RefundExecute)) == 1 + sum(won)


async def test_a_withdrawal_may_arrive_before_its_request(harness, approvals):
    request = approval_request()
    await harness.publish(WithdrawalRequested(approval_id=request.approval_id, turn=turn("stop")))

    await opened(harness, request)

    assert (await harness.event(ApprovalDecided)).status == "withdrawn"


async def test_the_payout_status_is_the_latest_not_the_last_to_arrive(harness, approvals):
    request = await opened(harness)
    await decide(approvals, request)
    terms = request.model_dump(exclude={"id"})

    for status, revision in (("failed", 3), ("succeeded", 2)):
        await opened(harness, RefundSettled(**terms, status=status, revision=revision))

    approval = (await approvals.public.get(f"/v1/approvals/{request.approval_id}")).json()
    assert approval["payout_status"] == "failed"


async def test_a_metric_shows_an_approval_until_refunds_reports_on_its_payout(
    harness, approvals, monkeypatch
):
    monkeypatch.setattr(health, "FRESH_SECONDS", 0)

    async def unpaid_seconds():
        await approvals.internal.get("/metrics")
        return REGISTRY.get_sample_value("countersign_unpaid_approval_oldest_seconds")

    request = await opened(harness)
    assert await unpaid_seconds() == 0

    await decide(approvals, request)
    assert await unpaid_seconds() > 0

    terms = request.model_dump(exclude={"id"})
    await opened(harness, RefundSettled(**terms, status="succeeded", revision=1))
    assert await unpaid_seconds() == 0


async def test_lists_filter_and_page(harness, approvals):
    requests = [approval_request() for _ in range(5)]
    await opened(harness, *requests)
    await decide(approvals, requests[0])

    async def page(**params):
        return (await approvals.public.get("/v1/approvals", params=params)).json()

    first = await page(status="pending", limit=3)
    second = await page(status="pending", limit=3, cursor=first["next"])
    seen = [approval["id"] for approval in first["items"] + second["items"]]
    assert sorted(seen) == sorted(str(request.approval_id) for request in requests[1:])
    assert second["next"] is None
    assert len((await page(conversation_id=str(requests[2].conversation_id)))["items"]) == 1


async def test_a_typed_amount_is_read_in_the_currencys_own_decimals(harness, approvals):
    request = await opened(harness, approval_request(60000, currency="JPY"))

    for wrong in ("500.5", "0", "1.000", "1e1", "60001"):
        assert (await decide(approvals, request, amount_major=wrong)).status_code == 422
    assert (await decide(approvals, request, amount_major="¥1,500")).json()[
        "approved_minor"
    ] == 1500
