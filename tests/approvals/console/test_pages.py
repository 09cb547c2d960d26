"""Who may see the console's pages, and what they show while another service is down."""

from uuid import uuid4

from countersign_contracts.refunds import RefundSettled
from countersign_contracts.team import AttentionRequested
from tests.support.full_shop import COAT, HOME, start_full_shop
from tests.support.photos import photo
from tests.support.shop import (
    ADA,
    approval_request,
    as_customer,
    delivered,
    reviewer,
    start_approvals,
    start_gateway,
)


async def signed_in(approvals):
    added = await approvals.internal.post("/reviewers", json={"name": "kit", "role": "lead"})
    login = {"name": "kit", "password": added.json()["password"]}
    (await approvals.public.post("/v1/session", json=login)).raise_for_status()
    return approvals.public


async def ticket_of(harness, approvals, email=ADA, conversation_id=None):
    task = {"reason": "payout_failed", "priority": "P2", "note": "Look into it."}
    event = AttentionRequested(conversation_id=conversation_id, customer_email=email, **task)
    await harness.publish(event)
    await harness.settled()
    headers = await reviewer(approvals, f"r{uuid4().hex[:8]}")
    return (await approvals.public.get("/v1/tickets", headers=headers)).json()["items"][-1]["id"]


async def test_a_photo_is_for_staff_and_for_its_own_visitors_tour(harness):
    gateway = await start_gateway(harness)
    approvals = await start_approvals(harness, gateway=gateway, demo=True)
    browser = approvals.public

    async def sent_by(email):
        headers = as_customer(email)
        talk = (await gateway.public.post("/v1/conversations", headers=headers)).json()["id"]
        url, files = f"/v1/conversations/{talk}/attachments", {"file": photo()}
        return talk, (await gateway.public.post(url, files=files, headers=headers)).json()["id"]

    async def sees(talk, id):
        answer = await browser.get(f"/console/conversations/{talk}/photos/{id}")
        return answer.headers["Content-Type"] == "image/jpeg"

    own, other, real = [await sent_by(email) for email in (ADA, ADA, "real@shop.test")]
    assert not await sees(*own)
    await browser.get("/demo/tour", params={"conversation": own[0]})
    assert [await sees(*each) for each in (own, other, (own[0], other[1]))] == [True, False, False]
    assert (await browser.get(f"/v1/attachments/{own[1]}")).status_code == 403
    await browser.get("/demo/tour", params={"conversation": real[0]})
    assert not await sees(*real)

    await signed_in(approvals)
    assert await sees(*real)
    headers = (await browser.get(f"/v1/attachments/{real[1]}")).headers
    assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == ("no-store", "nosniff")
    assert headers["Content-Security-Policy"].startswith("sandbox;")


async def test_orders_are_for_staff_and_take_only_their_own_customers_conversation(harness):
    refunds = await start_full_shop(harness, delivered("A-1", COAT))
    approvals, talk = await start_approvals(harness, refunds, demo=True), uuid4()
    browser, own = approvals.public, await ticket_of(harness, approvals, conversation_id=talk)
    guests = await ticket_of(harness, approvals, "visitor-1@chatwoot.invalid", uuid4())
    form = "/console/orders/request?order=A-1"
    paths = [f"/console/tickets/{own}", f"/console/customers?email={ADA}", form]

    await browser.get("/demo/tour", params={"conversation": str(talk)})
    assert not [path for path in paths if "Coat" in (await browser.get(path)).text]
    assert "Sign in" in (await browser.get("/console/to-send")).text

    await signed_in(approvals)
    assert [path for path in paths if "Coat" in (await browser.get(path)).text] == paths
    assert "A guest has none" in (await browser.get(f"/console/tickets/{guests}")).text
    assert f'data-conversation="{talk}"' in (await browser.get(f"{form}&ticket={own}")).text
    assert "data-conversation" not in (await browser.get(f"{form}&ticket={guests}")).text


async def test_with_the_other_services_down_every_page_says_so_as_a_page(harness):
    approvals = await start_approvals(harness)
    browser = await signed_in(approvals)
    change = {"kind": "address_change", "terms": {"address": HOME}, "summary": "send it on"}
    refund, task = approval_request(), approval_request(0, **change)
    for request in (refund, task):
        await harness.publish(request)
    ticket = await ticket_of(harness, approvals)
    url, lead = f"/v1/approvals/{task.approval_id}/decision", await reviewer(approvals)
    await browser.post(url, json={"action": "approve"}, headers=lead)
    await harness.publish(
        RefundSettled(**dict(task) | {"id": uuid4()}, status="to_send", revision=1)
    )
    await harness.settled()
    said = {
        f"refunds/{refund.approval_id}": "If this is a cancellation",
        f"refunds/{task.approval_id}": "5 Fir Road",
        f"tickets/{ticket}": "orders cannot be shown",
        "to-send": "cannot be checked",
        "history": "Send it on",
        "search?q=A-1": "orders cannot be shown",
        f"customers?email={ADA}": "conversations cannot be shown",
        "orders/request?order=A-1": "cannot be reached",
        "dashboard": "cannot be reached",
        "search?q=%00": "no page at that address",
        "history?kind=nothing": "no page at that address",
    }

    for path, words in said.items():
        page = await browser.get(f"/console/{path}")
        assert page.headers["Content-Type"].startswith("text/html") and words in page.text, path
