"""Notes, taking and assigning, and the queue's filters and pages."""

import asyncio
import re
from uuid import uuid4

from countersign_contracts.conversation import ConversationsErased
from countersign_contracts.team import AttentionRequested, PersonReplied
from tests.approvals.console.test_pages import signed_in
from tests.support.shop import ADA, BEN, approval_request, draft_proposal, reviewer, start_approvals
from tests.support.waiting import eventually

MANY_TICKETS = """
    INSERT INTO tickets (id, status, reason, priority, note, closest_articles, silences_agent,
        opened_at)
    SELECT gen_random_uuid(), 'open', 'other', 'P2', '', '[]', false, now()
    FROM generate_series(1, 200)
"""
SECRET = "Third time this month"


def task(**fields):
    defaults = {"conversation_id": uuid4(), "customer_email": ADA, "priority": "P2"}
    return AttentionRequested(reason="payout_failed", note="Look into it.", **defaults | fields)


async def opened(harness, *events):
    """Their addresses in the API."""
    for event in events:
        await harness.publish(event)
    await harness.settled()
    return [
        f"/v1/approvals/{e.approval_id}" if hasattr(e, "approval_id") else f"/v1/tickets/{e.id}"
        for e in events
    ]


async def logged(client, url):
    entries = (await client.get("/v1/audit", params={"subject": url.rpartition("/")[2]})).json()
    return [(e["actor"], e["action"], e["details"].get("to")) for e in entries["items"]]


async def notes_of(client, url):
    return [(note["author"], note["text"]) for note in (await client.get(url)).json()["notes"]]


async def test_notes_are_for_staff_alone(harness):
    approvals, talk = await start_approvals(harness, demo=True), uuid4()
    client, rae = approvals.public, await reviewer(approvals)
    urls = await opened(harness, task(conversation_id=talk), approval_request(conversation_id=talk))
    pages = [url.replace("/v1", "/console").replace("approvals", "refunds") for url in urls]

    for url in urls:
        bodies = {"text": " "}, {"text": SECRET, "public": True}, {"text": SECRET}
        answers = [await client.post(f"{url}/notes", json=body, headers=rae) for body in bodies]
        assert [answer.status_code for answer in answers] == [422, 422, 201]
        assert SECRET in (await client.get(url.rpartition("/")[0], headers=rae)).text
    await client.post(f"{urls[0]}/resolve", json={"text": "Done."}, headers=rae)
    await client.post(f"{urls[1]}/decision", json={"action": "approve"}, headers=rae)

    assert SECRET not in (await client.get("/v1/audit", headers=rae)).text
    assert not await harness.sql(
        "approvals", f"SELECT 1 FROM outbox WHERE body LIKE '%%{SECRET}%%'"
    )
    await client.get("/demo/tour", params={"conversation": str(talk)})
    for page, url in zip(pages, urls, strict=True):
        seen = (await client.get(page)).text
        assert ADA in seen and "rivate note" not in seen and SECRET not in seen
        assert (await client.get(url)).status_code == 403
    await signed_in(approvals)
    assert [await notes_of(client, url) for url in urls] == [[("rae", SECRET)]] * 2
    assert all([SECRET in (await client.get(page)).text for page in pages])


async def test_notes_go_with_the_conversation_the_customer_or_their_age(harness, approvals):
    client, talk = approvals.public, uuid4()
    urls = await opened(
        harness,
        task(conversation_id=talk),
        approval_request(conversation_id=talk),
        approval_request(conversation_id=None),
        task(conversation_id=None, customer_email=BEN),
        task(customer_email=BEN),
    )
    for url in urls:
        await client.post(f"{url}/notes", json={"text": SECRET})

    async def kept():
        return [len(await notes_of(client, url)) for url in urls]

    await harness.publish(ConversationsErased(conversation_ids=[talk], on_request=True))
    await harness.settled()
    assert await kept() == [0, 0, 1, 1, 1]
    await approvals.internal.post("/notes/erase", json={"email": ADA.upper()})
    assert await kept() == [0, 0, 0, 1, 1]
    await harness.sql("approvals", "UPDATE notes SET written_at = now() - interval '31 days'")
    await start_approvals(harness, retention_days=30)

    async def aged():
        return await kept() == [0, 0, 0, 0, 1]

    await eventually(aged)


async def test_notes_follow_a_request_to_the_one_that_replaces_it(harness, approvals):
    [earlier] = await opened(harness, request := approval_request())
    await approvals.public.post(f"{earlier}/notes", json={"text": SECRET})

    [fresh] = await opened(harness, approval_request(replaces=request.approval_id))

    assert await notes_of(approvals.public, fresh) == [("rae", SECRET)]


async def test_a_colleagues_ticket_changes_hands_only_when_they_are_named(harness, approvals):
    client, kit = approvals.public, await reviewer(approvals, "kit")
    [url] = await opened(harness, task())
    await client.post(f"{url}/take", headers=kit)

    for action, body in (
        ("take", None),
        ("take", {"take_from": "someone else"}),
        ("assign", {"to": "rae"}),
        ("assign", {"to": None}),
    ):
        refused = await client.post(f"{url}/{action}", json=body)
        assert refused.status_code == 409 and "kit has this" in refused.text
    assert (await client.post(f"{url}/reply", json={"text": "Hi"})).json()["taken_by"] == "kit"
    await client.post(f"{url}/take", json={"take_from": "kit"})
    await client.post(f"{url}/assign", json={"to": None})
    await client.post(f"{url}/assign", json={"to": "KIT"})

    assert (await client.post(f"{url}/resolve")).json()["taken_by"] == "kit"
    assert (await harness.event(PersonReplied)).author == "rae"
    assert await logged(client, url) == [
        ("kit", "ticket.taken", "kit"),
        ("rae", "ticket.replied", None),
        ("rae", "ticket.taken", "rae"),
        ("rae", "ticket.unassigned", None),
        ("rae", "ticket.assigned", "kit"),
        ("rae", "ticket.resolved", None),
    ]


async def test_of_two_who_take_a_ticket_at_once_one_is_told(harness, approvals):
    kit, [url] = await reviewer(approvals, "kit"), await opened(harness, task())

    takes = (approvals.public.post(f"{url}/take", headers=who) for who in (kit, {}))

    assert sorted(answer.status_code for answer in await asyncio.gather(*takes)) == [200, 409]


async def test_a_request_is_assigned_only_to_someone_who_may_decide_it(harness, approvals):
    client = approvals.public
    for name, role in (("jo", "reviewer"), ("gone", "lead"), ("kit", "lead")):
        await reviewer(approvals, name, role)
    await approvals.internal.post("/reviewers/disable", json={"name": "gone"})
    [url] = await opened(harness, approval_request(required_role="lead"))

    async def assign(to):
        return await client.post(f"{url}/assign", json={"to": to})

    assert "jo may not decide this: it needs a lead" in (await assign("jo")).text
    assert [(await assign(to)).status_code for to in ("gone", "nobody")] == [422, 422]
    assert (await assign("kit")).json()["assigned_to"] == "kit"
    assert (await assign("rae")).status_code == 409
    assert (await client.post(f"{url}/decision", json={"action": "reject"})).status_code == 200
    assert (await assign("kit")).status_code == 409
    assert ("rae", "approval.assigned", "kit") in await logged(client, url)


async def test_what_its_owner_can_no_longer_work_on_counts_as_unassigned(harness):
    approvals = await start_approvals(harness)
    client = await signed_in(approvals)
    jo, ana = await reviewer(approvals, "jo"), await reviewer(approvals, "ana", "admin")
    urls = await opened(harness, task(), approval_request(), approval_request(required_role="lead"))
    ticket, small, big = (url.rpartition("/")[2] for url in urls)
    for url in urls:
        await client.post(f"{url}/assign", json={"to": "jo"}, headers=jo)

    async def unassigned_after(**change):
        (await client.patch("/v1/reviewers/jo", json=change, headers=ana)).raise_for_status()
        return re.findall(r'id="row-([^"]+)"', (await client.get("/console?owner=nobody")).text)

    assert await unassigned_after(role="reviewer") == [big]
    assert await unassigned_after(enabled=False) == [ticket, small, big]
    assert "can no longer work on it" in (await client.get(f"/console/tickets/{ticket}")).text
    assert await unassigned_after(enabled=True, role="lead") == []


async def test_the_queue_filters_and_pages(harness):
    approvals = await start_approvals(harness)
    rae, client = await reviewer(approvals), await signed_in(approvals)
    urgent, big = task(priority="P1"), approval_request(required_role="lead")
    change, draft = approval_request(0, kind="reschedule", summary="move it"), draft_proposal()
    ticket_url, big_url, *_ = await opened(harness, urgent, big, change, draft)
    for url in (ticket_url, big_url):
        await client.post(f"{url}/assign", json={"to": "kit"}, headers=rae)

    async def rows(query):
        return re.findall(r'id="row-([^"]+)"', (await client.get(f"/console?{query}")).text)

    ticket, big, change, draft = map(
        str, (urgent.id, big.approval_id, change.approval_id, draft.id)
    )
    expected = {
        "": [ticket, big, change, draft],
        "owner=me": [ticket, big],
        "owner=nobody": [change, draft],
        "kind=requests": [big, change],
        "kind=reschedule": [change],
        "kind=drafts": [draft],
        "kind=tickets&owner=me": [ticket],
        "lead=true": [big],
        "lead=true&kind=tickets": [],
    }
    assert {query: await rows(query) for query in expected} == expected

    await harness.sql("approvals", MANY_TICKETS)
    pages = [await rows(f"page={page}") for page in (1, 2, 3, 99)]
    assert [len(page) for page in pages] == [100, 100, 4, 4]
    assert len(set().union(*pages)) == 204 and (pages[0][0], pages[2][-1]) == (ticket, draft)
