from uuid import uuid4

from countersign_contracts.conversation import ConversationsErased, Customer, Handoff
from countersign_contracts.requests import Request, Terms
from countersign_contracts.team import (
    AttentionRequested,
    HandoffRequested,
    HoldChanged,
    PersonReplied,
)
from tests.support.shop import ADA

TALK = uuid4()


def handoff(message, follow_up=False, reason="no_answer", **details):
    return HandoffRequested(
        conversation_id=TALK,
        turn_id=uuid4(),
        customer=Customer(email=ADA),
        message=message,
        handoff=Handoff(reason=reason, **details),
        follow_up=follow_up,
    )


async def tickets_after(harness, approvals, *events):
    for event in events:
        await harness.publish(event)
        await harness.settled()
    return (await approvals.public.get("/v1/tickets")).json()["items"]


async def holds(harness):
    await harness.settled()
    changes = sorted(await harness.events(HoldChanged), key=lambda change: change.revision)
    return [change.held for change in changes]


async def test_a_conversation_has_one_open_ticket_with_every_message(harness, approvals):
    first, urgent = handoff("Do you repair?"), handoff("Fire!", reason="damage", priority="P1")

    [ticket] = await tickets_after(harness, approvals, first, first, urgent)

    assert (ticket["reason"], ticket["priority"]) == ("damage", "P1")
    assert ticket["note"].count("Do you repair?") == ticket["note"].count("Fire!") == 1
    assert await holds(harness) == []


def goodwill(order_id, amount_minor, **more):
    form = Request(order_id=order_id, reason="goodwill", terms=Terms(amount_minor=amount_minor))
    return handoff("Some money back, please", reason="goodwill", form=form, **more)


async def test_a_ticket_keeps_the_latest_form_for_each_order(harness, approvals):
    asked = goodwill("A-1", 2000), goodwill("A-2", None), goodwill("A-1", 1500)

    [ticket] = await tickets_after(harness, approvals, *asked, handoff("Do you repair?"))

    forms = [(f["order_id"], f["reason"], f["terms"].get("amount_minor")) for f in ticket["forms"]]
    assert forms == [("A-2", "goodwill", None), ("A-1", "goodwill", 1500)]


async def test_a_task_that_outlives_an_erasure_loses_its_forms(harness, approvals):
    task = AttentionRequested(conversation_id=TALK, reason="payout_failed", priority="P1", note="x")
    await tickets_after(harness, approvals, task)
    await approvals.public.post(f"/v1/tickets/{task.id}/take")
    [before] = await tickets_after(harness, approvals, goodwill("A-1", 2000, follow_up=True))

    erasure = ConversationsErased(conversation_ids=[TALK], on_request=True)
    [after] = await tickets_after(harness, approvals, erasure)

    assert (len(before["forms"]), after["forms"]) == (1, [])


async def test_replying_silences_the_agent_until_the_ticket_is_resolved(harness, approvals):
    [ticket] = await tickets_after(harness, approvals, handoff("Do you repair?"))
    url = f"/v1/tickets/{ticket['id']}"

    assert (await approvals.public.post(f"{url}/reply", json={"text": " "})).status_code == 422
    await approvals.public.post(f"{url}/reply", json={"text": "We do."})
    resolved = (await approvals.public.post(f"{url}/resolve")).json()

    assert (resolved["status"], resolved["resolved_by"]) == ("resolved", "rae")
    assert await holds(harness) == [True, False]
    assert [(r.author, r.text) for r in await harness.events(PersonReplied)] == [("rae", "We do.")]
    assert (await approvals.public.post(f"{url}/reply", json={"text": "PS"})).status_code == 409


async def test_a_message_that_crosses_a_resolution_is_never_dropped(harness, approvals):
    [ticket] = await tickets_after(harness, approvals, handoff("A person", silences_agent=True))
    sent_before = handoff("Still there?", follow_up=True)
    await approvals.public.post(f"/v1/tickets/{ticket['id']}/resolve", json={})

    old, new = await tickets_after(harness, approvals, sent_before)

    assert (old["status"], new["status"]) == ("resolved", "open")
    assert "Still there?" in new["note"] and await holds(harness) == [True, False]
