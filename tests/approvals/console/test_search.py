"""The search box, a customer's story and History."""

import re
from datetime import timedelta
from uuid import UUID, uuid4

import pytest

from countersign_contracts.base import now
from countersign_contracts.refunds import RefundSettled
from tests.approvals.console.test_pages import signed_in, ticket_of
from tests.support import shop
from tests.support.shop import ADA, approval_request, as_customer, delivered, line

LOVELACE, ODD = "ada.lovelace@mail.test", "100%_o'neil@mail.test"
REQUEST_ID = UUID("4f9a21c7-0000-4000-8000-000000000001")


def sold(id, email=ADA, **fields):
    return delivered(id, line("Lamp", "35.00"), customer_email=email, **fields)


@pytest.fixture
async def services(harness):
    refunds = await shop.start_refunds(harness)
    gateway = await shop.start_gateway(harness, refunds, reply_wait_seconds=0.01)
    return refunds, gateway, await shop.start_approvals(harness, refunds, gateway, demo=True)


async def write(gateway, email, text):
    sent = await gateway.public.post("/v1/chat", json={"message": text}, headers=as_customer(email))
    return sent.json()["conversation_id"]


def titles(page):
    return re.findall(r'<a class="as-written"[^>]*>(.*?)</a>', page.text, re.DOTALL)


async def test_a_part_of_a_name_finds_it_and_nothing_typed_is_a_wildcard(harness, services):
    refunds, gateway, approvals = services
    crowd = [sold(f"Z-{number}", "many@mail.test") for number in range(500, 530)]
    ids = {"A-104200": ADA, "BK-1042": LOVELACE, "#0077": ODD, "SUB-009": ADA, "A-1": ADA}
    await shop.import_orders(refunds, *(sold(*each) for each in ids.items()), *crowd)
    await harness.publish(
        approval_request(approval_id=REQUEST_ID, order_id="BK-1042", customer_email=LOVELACE)
    )
    await write(gateway, "zoë.asks@mail.test", "Hello")
    await harness.settled()
    await approvals.public.get("/demo/tour")
    assert (await approvals.public.get("/v1/search?q=ada")).status_code == 403
    assert "Lamp" not in (await approvals.public.get("/console/search?q=ada")).text
    browser = await signed_in(approvals)

    async def search(text):
        return (await browser.get("/v1/search", params={"q": text})).raise_for_status().json()

    async def names(text):
        found = await search(text)
        return [*found["customers"], *(each["id"] for each in found["orders"] + found["requests"])]

    request = str(REQUEST_ID)
    expected = {
        "LOVEL": [LOVELACE, "BK-1042", request],
        " Ada Lovelace ": [LOVELACE, "BK-1042", request],
        "ZOË": ["zoë.asks@mail.test"],
        "1042": ["BK-1042", "A-104200", request],
        "order #1042": ["BK-1042", "A-104200", request],
        "ｂｋ–104": ["BK-1042", request],
        "sub 9": ["SUB-009"],
        "a1": ["A-1"],
        "4F9A21": [request],
        request: [request],
        "100%_o'": [ODD, "#0077"],
        **{text: [] for text in ("%", "%%%", "___", "ada%lace", "lov_lace", "' OR ''='", "ad", "")},
    }
    assert {text: await names(text) for text in expected} == expected
    many = await search("many@")
    assert (len(many["orders"]), many["more"], many["unreachable"]) == (20, True, [])
    assert (await browser.get("/v1/search", params={"q": "x" * 321})).status_code == 422


async def test_a_story_has_all_of_one_customer_in_time_order_page_by_page(harness, services):
    refunds, gateway, approvals = services
    days = {f"A-{n}": (now() - timedelta(days=10 + n)).isoformat() for n in range(50)}
    days["UNDATED-1"] = None
    await shop.import_orders(
        refunds, sold("B-1", shop.BEN), *(sold(id, placed_at=at) for id, at in days.items())
    )
    talk = await write(gateway, ADA, "Where is my lamp?")
    await write(gateway, shop.BEN, "And mine?")
    await harness.publish(shop.draft_proposal())
    await harness.publish(approval_request(order_id="A-0"))
    await ticket_of(harness, approvals, "visitor-1@web.invalid", talk)
    browser = await signed_in(approvals)

    url = "/console/customers?email=ADA@example.com"
    first, second = await browser.get(url), await browser.get(f"{url}&page=2")

    latest = ["Payout failed", "$120.00 · A-0", "Do you ship to Malta?", "Where is my lamp?"]
    assert titles(first) + titles(second) == [*latest, *days]
    assert f"/console/conversations/{talk}" in first.text and "B-1" not in first.text
    assert "Older" in first.text and "Older" not in second.text
    chosen = (await browser.get(f"{url}&order=A-49")).text
    assert re.search(r'id="chosen">\s*<article[^>]*"Order A-49"', chosen)


async def test_history_shows_and_filters_by_what_became_of_the_payout(harness):
    approvals = await shop.start_approvals(harness)
    lead, browser = await shop.reviewer(approvals), await signed_in(approvals)
    standings = {"held": "held", "failed": "failed", "to_send": "to_send", "called_off": "to_send"}
    standings |= {"awaiting_return": "awaiting_return", "paid": "succeeded", "under_way": "pending"}
    requests = {name: approval_request(order_id=name) for name in standings}
    for request in requests.values():
        await harness.publish(request)
    await harness.settled()
    for name, request in requests.items():
        url = f"/v1/approvals/{request.approval_id}/decision"
        await browser.post(url, json={"action": "approve"}, headers=lead)
        news = {"id": uuid4(), "status": standings[name], "revision": 1, "by_hand_minor": 12000}
        await harness.publish(RefundSettled(**dict(request) | news))
    await harness.settled()
    url = f"/v1/payouts/{requests['called_off'].approval_id}/call-off"
    await browser.post(url, json={"note": "Paid in cash"}, headers=lead)

    for name in standings:
        page = await browser.get("/console/history", params={"status": name})
        assert titles(page) == [f"$120.00 · {name}"]
        [(tone, label)] = re.findall(r'class="state"><span class="badge (\w*)">(.*?)<', page.text)
        assert (label.lower(), tone == "good") == (name.replace("_", " "), name == "paid")
