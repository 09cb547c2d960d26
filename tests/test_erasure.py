import asyncio
from uuid import uuid4

from countersign_approvals.tickets import ticketing
from countersign_contracts.clauses import Act, Clause
from countersign_contracts.conversation import ConversationsErased, Draft, Handoff, Reply
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.team import DraftProposed, HandoffRequested
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS
from tests.support import eventually, shop
from tests.support.shop import ADA, BEN

REASON = "A private matter came up."


def as_a_cancellation(turn):
    reason = Clause(start=0, end=len(REASON), sentence=0, acts={Act.REMARK: 1})
    request = Clause(start=len(REASON) + 1, end=len(turn.text), sentence=1, acts={Act.REFUND: 1})
    return shop.as_classified(turn).model_copy(update={"clauses": (reason, request)})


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
    turn = await write(harness, gateway, f"{REASON} Cancel BK-7")
    await harness.publish(as_a_cancellation(turn))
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


def handoff_of(turn):
    about = {"conversation_id": turn.conversation_id, "turn_id": turn.id, "customer": turn.customer}
    return HandoffRequested(**about, message=turn.text, handoff=Handoff(reason="x"))


async def nothing_private_remains(harness, *services):
    async def gone():
        return "private" not in str([await everything_in(harness, each) for each in services])

    await harness.settled()
    await eventually(gone)


async def test_events_that_an_erasure_overtakes_leave_nothing_behind(harness):
    await shop.start_refunds(harness, shop.booking())
    gateway = await shop.start_gateway(harness, reply_wait_seconds=0.01)
    await shop.start_approvals(harness)
    turn = await write(harness, gateway, f"{REASON} Cancel BK-7")
    await gateway.internal.post("/erase", json={"email": ADA})
    await harness.settled()

    draft = Draft(text="A private answer", sources=(), confidence=1)
    about = dict(handoff_of(turn)) | {"id": uuid4()}
    for late in (
        handoff_of(turn),
        DraftProposed(**about, question=turn.text, draft=draft),
        as_a_cancellation(turn),
        turn.answered(Reply.handing_off("A private reply", Handoff(reason="x"))),
    ):
        await harness.publish(late)

    await nothing_private_remains(harness, GATEWAY, REFUNDS, APPROVALS)
    assert not await harness.sql(APPROVALS, "SELECT id FROM tickets UNION SELECT id FROM drafts")
    assert len(await harness.sql(APPROVALS, "TABLE approvals")) == 1

    async def only_the_financial_record():
        replies = "SELECT FROM outbox WHERE subject = 'reply.ready'"
        return not await harness.sql(REFUNDS, replies)

    await eventually(only_the_financial_record)


async def test_an_erasure_waits_for_a_ticket_that_is_being_opened(harness, monkeypatch):
    opening, may_finish, open_ticket = asyncio.Event(), asyncio.Event(), ticketing.open_for_handoff

    async def slowly(event, work):
        opening.set()
        await may_finish.wait()
        await open_ticket(event, work)

    async def erasure_waits():
        return await harness.sql(APPROVALS, "SELECT FROM pg_locks WHERE NOT granted")

    monkeypatch.setattr(ticketing, "open_for_handoff", slowly)
    await shop.start_approvals(harness)
    turn = await write(harness, await shop.start_gateway(harness, reply_wait_seconds=0.01), "Hi")
    await harness.publish(handoff_of(turn))
    await opening.wait()
    await harness.publish(
        ConversationsErased(conversation_ids=[turn.conversation_id], on_request=True)
    )
    await eventually(erasure_waits)

    may_finish.set()
    await harness.settled()

    assert not await harness.sql(APPROVALS, "TABLE tickets")


async def test_a_message_that_was_still_unsent_leaves_the_outbox_too(harness):
    gateway = await shop.start_gateway(harness, reply_wait_seconds=0.01)
    await write(harness, gateway, "My private worry")

    async def made_unsent():
        unsend = """UPDATE outbox SET sent_at = NULL, created_at = now() + interval '1 hour'
                    WHERE sent_at IS NOT NULL RETURNING id"""
        return await harness.sql(GATEWAY, unsend)

    await eventually(made_unsent)
    await gateway.internal.post("/erase", json={"email": ADA})
    await harness.sql(GATEWAY, "UPDATE outbox SET created_at = now() - interval '1 minute'")

    await nothing_private_remains(harness, GATEWAY)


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
