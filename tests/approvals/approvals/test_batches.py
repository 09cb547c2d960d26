from uuid import uuid4

from countersign_approvals.approvals.batches import MOST_AT_ONCE, totals_of
from countersign_contracts.refunds import ApprovalSuperseded, RefundExecute
from tests.support.shop import approval_request, reviewer


def seen(request, **changes):
    return {"id": str(request.approval_id), "amount_minor": request.amount_minor} | changes


async def test_each_is_its_own_decision_and_one_refusal_stops_no_other(harness, approvals):
    client, jo = approvals.public, await reviewer(approvals, "jo", "reviewer")
    first, taken, stale, misread, last = (approval_request(1000 + n) for n in range(5))
    big = approval_request(90000, required_role="lead")
    for request in (first, taken, stale, misread, big, last):
        await harness.publish(request)
    await harness.publish(ApprovalSuperseded(**dict(stale) | {"id": uuid4(), "what_changed": "X"}))
    await harness.settled()
    await client.post(f"/v1/approvals/{taken.approval_id}/decision", json={"action": "reject"})
    requests = [*map(seen, (first, taken, stale, big)), seen(misread, amount_minor=500)]
    requests += [seen(last, id=str(uuid4())), seen(last)]

    batch = {"requests": requests, "note": "Storm day"}
    result = (await client.post("/v1/approvals/batch", json=batch, headers=jo)).json()

    assert result["approved"] == [str(first.approval_id), str(last.approval_id)]
    assert [each["detail"] for each in result["not_approved"]] == [
        "This request was already rejected by rae.",
        "This was superseded. X",
        "This request needs a lead.",
        "This request is for $10.03, not what was given.",
        "There is no approval with that id.",
    ]
    assert not (await client.post("/v1/approvals/batch", json=batch, headers=jo)).json()["approved"]
    await harness.settled()
    commands = await harness.events(RefundExecute)
    assert [(c.amount_minor, c.reviewer) for c in commands] == [(1000, "jo"), (1004, "jo")]
    assert len({command.signature for command in commands}) == 2
    log = (await client.get("/v1/audit")).json()["items"]
    assert [e["reason"] for e in log if e["action"] == "approval.approved"] == ["Storm day"] * 2


async def test_a_batch_that_is_empty_too_long_or_repeats_itself_is_refused(approvals):
    many = [seen(approval_request()) for _ in range(MOST_AT_ONCE + 1)]

    for requests in ([], many, many[:1] * 2, [{"id": many[0]["id"]}]):
        answer = await approvals.public.post("/v1/approvals/batch", json={"requests": requests})
        assert answer.status_code == 422


def test_totals_keep_currencies_credit_and_what_is_owed_apart():
    totals = totals_of(
        [
            approval_request(1000),
            approval_request(250),
            approval_request(900, currency="JPY"),
            approval_request(700, terms={"method": "store_credit"}),
            approval_request(0, kind="exchange", currency="EUR", due_minor=1500),
        ]
    )

    assert dict(totals.money_back) == {"USD": 1250, "JPY": 900}
    assert (dict(totals.store_credit), dict(totals.to_collect)) == ({"USD": 700}, {"EUR": 1500})
