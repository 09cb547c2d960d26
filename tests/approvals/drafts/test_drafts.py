from countersign_contracts.conversation import Outcome, Reply
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.team import PersonReplied
from tests.retriever import helpers
from tests.support.shop import as_customer, draft_proposal, reviewer, start_approvals, start_gateway


async def proposed(harness, approvals, **fields):
    await harness.publish(event := draft_proposal(**fields))
    await harness.settled()
    return lambda **body: approvals.public.post(f"/v1/drafts/{event.id}/decision", json=body)


async def test_a_draft_reaches_the_customer_only_once_it_is_approved(harness, approvals):
    customer = (await start_gateway(harness, reply_wait_seconds=0.01)).public
    customer.headers.update(as_customer())
    await customer.post("/v1/chat", json={"message": "Malta?"})
    turn = (await harness.event(MessageReceived)).turn
    waiting = Reply(outcome=Outcome.IN_REVIEW, text="Checking.", draft=draft_proposal().draft)
    await harness.publish(turn.answered(waiting))
    await harness.settled()
    assert "we do" not in (await customer.get(f"/v1/conversations/{turn.conversation_id}")).text

    [draft] = (await approvals.public.get("/v1/drafts")).json()["items"]
    await approvals.public.post(f"/v1/drafts/{draft['id']}/decision", json={"action": "approve"})
    await harness.settled()

    last = (await customer.get(f"/v1/conversations/{turn.conversation_id}")).json()["messages"][-1]
    assert (last["outcome"], last["text"]) == ("answered", "Yes, we do.")
    assert last["citations"][0]["article_id"] == "shipping"


async def test_a_draft_that_failed_its_checks_is_sent_only_if_it_is_rewritten(harness, approvals):
    decide = await proposed(harness, approvals, failed_checks=["promises_money"])

    for unchanged in ({"action": "approve"}, {"action": "edit", "text": " Yes,  we do. "}):
        assert (await decide(**unchanged)).status_code == 422
    assert (await decide(action="edit", text="We ship to the EU.")).json()["status"] == "edited"

    assert (await decide(action="reject")).status_code == 409
    assert (await harness.event(PersonReplied)).text == "We ship to the EU."


async def test_a_rejected_draft_leaves_a_ticket(harness, approvals):
    decide = await proposed(harness, approvals)

    await decide(action="reject", note="Out of date")

    [ticket] = (await approvals.public.get("/v1/tickets")).json()["items"]
    assert "Malta" in ticket["note"] and "Out of date" in ticket["note"]
    assert (await harness.event(PersonReplied)).outcome == "handoff"


async def test_a_rewritten_drafts_marks_and_citations_follow_the_new_text(harness):
    text = "Hello Ada! Courier delivery costs €9, and it arrives the same evening."
    retriever = await helpers.start(harness, helpers.DELIVERY, helpers.LOGIN, second_opinion=False)
    approvals = await start_approvals(harness, retriever=retriever)
    approvals.public.headers.update(await reviewer(approvals))
    cited, uncited = [await proposed(harness, approvals, failed_checks=["x"]) for _ in range(2)]

    id = (await cited(action="edit", text=text)).json()["id"]
    await uncited(action="edit", text=text, no_sources=True)

    draft = (await approvals.public.get(f"/v1/drafts/{id}")).json()
    assert (draft["failed_checks"], draft["faithfulness"]) == ([], None)
    assert [source["article_id"] for source in draft["sources"]] == ["delivery"]
    assert (draft["original"]["text"], draft["original"]["failed_checks"]) == ("Yes, we do.", ["x"])
    await harness.settled()
    sent = [[c.article_id for c in each.citations] for each in await harness.events(PersonReplied)]
    assert sent == [["delivery"], []]
