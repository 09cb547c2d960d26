from countersign_contracts.conversation import (
    Handoff,
    Intent,
    MessageReceived,
    OrderIntentClassified,
    Reply,
)
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from tests.support import eventually, shop
from tests.support.shop import ADA, BEN


async def everything_in(harness, service):
    tables = await harness.sql(
        service, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    )
    return str([await harness.sql(service, f"TABLE {row['tablename']}") for row in tables])


async def write(harness, gateway, text, email=ADA):
    await gateway.public.post("/v1/chat", json={"message": text}, headers=shop.as_customer(email))
    await harness.settled()
    return (await harness.events(MessageReceived))[-1].turn


async def test_erasure_takes_one_customers_words_and_keeps_the_financial_record(harness):
    refunds = await shop.start_refunds(harness, shop.booking())
    gateway = await shop.start_gateway(harness, reply_wait_seconds=0.01)
    approvals = await shop.start_approvals(harness)
    rae = await shop.reviewer(approvals)
    for text, email in (("My private worry", ADA), ("Ben's question", BEN)):
        turn = await write(harness, gateway, text, email)
        await harness.publish(turn.answered(Reply.handing_off("Passed on.", Handoff(reason="x"))))
    turn = await write(harness, gateway, "Cancel BK-7 for a private reason")
    await harness.publish(
        OrderIntentClassified.of(turn, Intent(route="refund_request", confidence=1))
    )
    await harness.settled()

    erased = await gateway.internal.post("/erase", json={"email": "Ada@Example.com"})
    await harness.settled()

    assert erased.json() == {"conversations": 2}
    for service in (GATEWAY, REFUNDS, APPROVALS):
        stored = await everything_in(harness, service)
        assert "private" not in stored and ("Ben" in stored or service is REFUNDS)
    [approval] = (await approvals.public.get("/v1/approvals", headers=rae)).json()["items"]
    url = f"/v1/approvals/{approval['id']}/decision"
    await approvals.public.post(url, json={"action": "approve"}, headers=rae)
    await harness.settled()
    assert len(await shop.payouts(refunds)) == 1
    assert not (await approvals.internal.post("/audit/check-log")).json()["problems"]


async def test_retention_counts_from_a_conversations_last_message(harness):
    gateway = await shop.start_gateway(harness, reply_wait_seconds=0.01)
    old, active = await write(harness, gateway, "old"), await write(harness, gateway, "active")
    await harness.sql(GATEWAY, "UPDATE conversations SET created_at = now() - interval '40 days'")
    aging = "UPDATE messages SET created_at = now() - interval '31 days' WHERE conversation_id = %s"
    await harness.sql(GATEWAY, aging, [old.conversation_id])

    await shop.start_gateway(harness, retention_days=30)

    async def only_the_active_one():
        return await harness.sql(GATEWAY, "SELECT id FROM conversations") == [
            {"id": active.conversation_id}
        ]

    await eventually(only_the_active_one)
