from datetime import timedelta

from countersign_contracts.base import now
from countersign_contracts.refunds import ApprovalDecided, RefundExecute
from tests.support import eventually
from tests.support.receiver import Receiver
from tests.support.shop import approval_request, draft_proposal, reviewer, start_approvals


async def test_the_team_hears_once_of_what_is_new_and_of_what_is_overdue(harness):
    with Receiver() as slack:
        refusals = iter([500])
        slack.refuse = lambda *_: next(refusals, None)
        settings = {"alert_webhook_url": slack.url, "first_retry_seconds": 0.01}
        for _ in range(2):
            await start_approvals(harness, deadline_check_seconds=0.05, **settings)
        old = approval_request(order_id="<!channel>", occurred_at=now() - timedelta(hours=5))

        for event in (old, old, approval_request()):
            await harness.publish(event)
        await eventually(lambda: len(slack.received) >= 3)
        await harness.settled()

    texts = [body["text"] for _, body in slack.received]
    about_old = [text for text in texts if text.endswith(f"/console/refunds/{old.approval_id}")]
    assert len(texts) == 3
    assert "$120.00 for &lt;!channel&gt;" in about_old[0] and about_old[1].startswith("Overdue")


async def test_expiry_tells_the_customer_opens_a_ticket_and_never_approves(harness):
    approvals = await start_approvals(harness, deadline_check_seconds=0.05)
    approvals.public.headers.update(await reviewer(approvals))
    long_ago = now() - timedelta(days=8)
    old, recent = approval_request(occurred_at=long_ago), approval_request()
    for event in (old, recent, draft_proposal().model_copy(update={"occurred_at": long_ago})):
        await harness.publish(event)

    async def reasons():
        tickets = (await approvals.public.get("/v1/tickets")).json()["items"]
        return {ticket["reason"] for ticket in tickets} == {"approval_expired", "draft_expired"}

    await eventually(reasons)
    await harness.settled()

    [news] = await harness.events(ApprovalDecided)
    assert (news.approval_id, news.status) == (old.approval_id, "expired")
    url = f"/v1/approvals/{old.approval_id}/decision"
    assert (await approvals.public.post(url, json={"action": "approve"})).status_code == 409
    assert not await harness.events(RefundExecute)
