import asyncio
import csv

from countersign_contracts.refunds import ApprovalSuperseded, PayoutReported, RefundSettled
from tests.support.shop import (
    approval_request,
    delivered,
    import_orders,
    line,
    request_refund,
    reviewer,
    start_approvals,
    start_refunds,
)


async def approved(harness, approvals, request):
    await harness.publish(request)
    await harness.settled()
    url = f"/v1/approvals/{request.approval_id}/decision"
    (await approvals.public.post(url, json={"action": "approve"})).raise_for_status()
    await harness.settled()
    return request


async def with_payout(harness, approvals, status="to_send", by_hand_minor=12000, **fields):
    request = await approved(harness, approvals, approval_request(**fields))
    terms = request.model_dump(exclude={"id"})
    await harness.publish(
        RefundSettled(**terms, status=status, revision=1, by_hand_minor=by_hand_minor)
    )
    await harness.settled()
    return f"/v1/payouts/{request.approval_id}"


async def test_a_payout_is_marked_as_sent_once_and_only_while_it_is_to_send(harness, approvals):
    unsent = await with_payout(harness, approvals)
    held = await with_payout(harness, approvals, "held", 0)

    answers = await asyncio.gather(
        *(approvals.public.post(f"{unsent}/sent", json={"reference": "TX-9"}) for _ in range(4))
    )

    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert (await approvals.public.post(f"{held}/sent")).status_code == 409
    assert (await approvals.public.post("/v1/payouts/nothing/sent")).status_code == 404
    assert (await harness.event(PayoutReported)).reference == "TX-9"
    listed = (await approvals.public.get("/v1/payouts")).json()["items"]
    assert [(p["status"], p["reported_by"]) for p in listed] == [
        ("succeeded", "rae"),
        ("held", None),
    ]
    last = (await approvals.public.get("/v1/audit")).json()["items"][-1]
    assert (last["actor"], last["action"]) == ("rae", "payout.marked_sent")


async def test_only_a_payout_of_which_nothing_has_gone_can_be_called_off(harness, approvals):
    whole, share = [await with_payout(harness, approvals, by_hand_minor=n) for n in (12000, 2500)]

    def call_off(payout, note="Refunded at the till"):
        return approvals.public.post(f"{payout}/call-off", json={"note": note})

    assert (await call_off(share)).status_code == 409
    assert (await call_off(whole, " ")).status_code == 422
    assert (await call_off(whole)).json()["status"] == "failed"
    assert not (await harness.event(PayoutReported)).sent


async def test_the_csv_lists_what_to_send_and_keeps_text_as_text(harness, approvals):
    await with_payout(harness, approvals, order_id="=1+1", by_hand_minor=2500)
    await with_payout(harness, approvals, "succeeded", 0)

    text = (await approvals.public.get("/v1/payouts.csv")).content.decode("utf-8-sig")

    (row,) = csv.DictReader(text.splitlines())
    assert (row["order_id"], row["amount"], row["by_hand"]) == ("'=1+1", "120.00", "25.00")
    assert "cannot be checked" in row["warnings"]


async def test_the_list_warns_when_the_shop_has_refunded_since(harness):
    order = delivered("A-1", line("Lamp", "40.00"), line("Rug", "60.00"))
    refunds = await start_refunds(harness, order)
    approvals = await start_approvals(harness, refunds)
    approvals.public.headers.update(await reviewer(approvals))
    await approved(harness, approvals, await request_refund(harness, "Return the lamp"))

    async def listed():
        return (await approvals.public.get("/v1/payouts?status=to_send")).json()["items"][0]

    assert (await listed())["warnings"] == []
    await import_orders(refunds, order | {"refunded_in_all": "40.00"})

    assert "$40.00 refunded since" in (await listed())["warnings"][0]
    assert (await listed())["may_be_in_shop_records"]


async def test_an_approval_is_superseded_before_or_after_its_decision(harness, approvals):
    decided, waiting = await approved(harness, approvals, approval_request()), approval_request()

    for request in (decided, waiting):
        terms = request.model_dump(exclude={"id", "what_changed"})
        await harness.publish(ApprovalSuperseded(**terms, what_changed="It has shipped."))
    await harness.publish(waiting)
    await harness.settled()

    listed = (await approvals.public.get("/v1/approvals?status=superseded")).json()["items"]
    assert [approval["decided_by"] for approval in listed] == ["rae", None]
    url = f"/v1/approvals/{waiting.approval_id}/decision"
    late = await approvals.public.post(url, json={"action": "approve"})
    assert (late.status_code, "It has shipped." in late.json()["detail"]) == (409, True)
    assert (await approvals.internal.post("/audit/check-log")).json()["problems"] == []


async def test_every_body_refuses_an_unknown_field(approvals):
    spec = (await approvals.public.get("/openapi.json")).json()
    operations = [each for path in spec["paths"].values() for each in path.values()]
    bodies = str([each["requestBody"] for each in operations if "requestBody" in each])

    accepted = {
        name: schema.get("additionalProperties", True)
        for name, schema in spec["components"]["schemas"].items()
        if f"/{name}'" in bodies
    }

    assert "TicketReply" in accepted
    assert not any(accepted.values()), accepted
