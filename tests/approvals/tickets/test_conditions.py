"""A ticket about a condition closes when that has ended, unless it still needs a person."""

from itertools import permutations
from uuid import uuid4

from countersign_contracts.team import AttentionRequested, Condition, ConditionChanged, HoldChanged
from tests.support import shop
from tests.support.waiting import eventually


def began(subject, revision, **fields):
    failing = Condition(subject=subject, state="failing", revision=revision)
    task = {"reason": subject, "priority": "P1", "note": "It is down.", "condition": failing}
    return AttentionRequested(**task | fields)


def ended(subject, revision):
    working = Condition(subject=subject, state="working", revision=revision)
    return ConditionChanged(condition=working, note="It is back.")


async def tickets(approvals, **query):
    return (await approvals.public.get("/v1/tickets", params=query)).json()["items"]


async def test_raising_the_cap_and_resuming_closes_the_held_payouts_ticket(harness):
    refunds = await shop.start_refunds(harness, shop.booking())
    approvals = await shop.start_approvals(harness, refunds)
    admin = approvals.public
    admin.headers.update(await shop.reviewer(approvals, role="admin"))

    async def cap(typed):
        body = {"currency": "USD", "amount_major": typed}
        (await admin.post("/v1/payout-controls/cap", json=body)).raise_for_status()
        await harness.settled()

    await cap("$50")
    request = await shop.request_refund(harness)
    await harness.settled()
    await admin.post(f"/v1/approvals/{request.approval_id}/decision", json={"action": "approve"})
    await eventually(lambda: tickets(approvals, status="open"))
    await admin.patch("/v1/payout-controls", json={"paused": True})
    await cap("1.000,50")
    assert await tickets(approvals, status="open")

    await admin.patch("/v1/payout-controls", json={"paused": False})

    [ticket] = await eventually(lambda: tickets(approvals, status="resolved"))
    assert (ticket["reason"], ticket["resolved_by"]) == ("payout_over_cap", None)
    assert "“to send”" in ticket["note"]
    [entry] = (await admin.get("/v1/audit", params={"subject": ticket["id"]})).json()["items"]
    assert (entry["actor"], entry["action"]) == ("service:approvals", "ticket.resolved")


async def test_only_the_latest_state_counts_whatever_arrives_first(harness, approvals):
    stories = {
        f"{'again' if len(steps) == 3 else 'over'} {steps}": steps
        for steps in (*permutations((1, 2)), *permutations((1, 2, 3)))
    }
    for turn in range(3):
        for name, steps in stories.items():
            for revision in steps[turn : turn + 1]:
                await harness.publish((ended if revision == 2 else began)(name, revision))
        await harness.settled()

    still_open = [ticket["reason"] for ticket in await tickets(approvals, status="open")]
    assert sorted(still_open) == sorted(name for name in stories if name.startswith("again"))


async def test_a_ticket_in_which_someone_has_written_stays_for_a_person(harness, approvals):
    taken, answered = (began("bank", 1, conversation_id=uuid4(), note=note) for note in "AB")
    for event in (taken, answered, began("bank", 1, condition=None)):
        await harness.publish(event)
    await harness.settled()
    await approvals.public.post(f"/v1/tickets/{taken.id}/take")
    await approvals.public.post(f"/v1/tickets/{answered.id}/reply", json={"text": "I will check."})

    for revision in (2, 3):
        await harness.publish(ended("bank", revision))
    await harness.settled()

    notes = {ticket["note"] for ticket in await tickets(approvals, status="open")}
    assert notes == {"B\n\nSince then: It is back.", "It is down."}
    await harness.event(HoldChanged, conversation_id=taken.conversation_id, held=False)
