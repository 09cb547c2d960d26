import re

import httpx2
import pytest

from countersign_contracts.topology import APPROVALS
from tests.support.shop import (
    BEN,
    approval_request,
    as_customer,
    bearer,
    start_approvals,
    start_gateway,
)


@pytest.fixture
async def browser(approvals):
    async with httpx2.AsyncClient(base_url=approvals.public.base_url, trust_env=False) as client:
        yield client


async def password_of_new(approvals, name, role="reviewer"):
    added = await approvals.internal.post("/reviewers", json={"name": name, "role": role})
    return added.json()["password"]


async def sign_in(browser, name, password):
    return (
        await browser.post("/v1/session", json={"name": name, "password": password})
    ).status_code


async def csrf_header(browser):
    token = re.search(r'name="csrf-token" content="(.*?)"', (await browser.get("/console")).text)
    return {"X-CSRF-Token": token[1]}


async def test_the_cookie_alone_decides_nothing(harness, approvals, browser):
    await harness.publish(request := approval_request())
    await harness.settled()
    assert await sign_in(browser, "JO", await password_of_new(approvals, "jo")) == 204
    url, approve = f"/v1/approvals/{request.approval_id}/decision", {"action": "approve"}

    for forged in ({}, {"X-CSRF-Token": "guess"}):
        assert (await browser.post(url, json=approve, headers=forged)).status_code == 403
    decided = await browser.post(url, json=approve, headers=await csrf_header(browser))

    assert decided.json()["decided_by"] == "jo"


@pytest.mark.parametrize("ending", ["disable", "reset", "sign out", "expiry"])
async def test_a_session_ends_at_once(harness, approvals, browser, ending):
    await sign_in(browser, "jo", await password_of_new(approvals, "jo"))
    cookie = {"Cookie": f"countersign_session={browser.cookies['countersign_session']}"}

    if ending == "sign out":
        await browser.delete("/v1/session", headers=await csrf_header(browser))
    elif ending == "expiry":
        await harness.sql(APPROVALS, "UPDATE sessions SET expires_at = now()")
    else:
        await approvals.internal.post(f"/reviewers/{ending}", json={"name": "jo"})

    assert (await browser.get("/v1/approvals", headers=cookie)).status_code == 401
    assert "Sign in to" in (await browser.get("/console/dashboard", headers=cookie)).text


async def test_guessing_locks_one_name_and_not_the_others(approvals, browser):
    jo, kit = await password_of_new(approvals, "jo"), await password_of_new(approvals, "kit")

    assert [await sign_in(browser, "jo", "guess") for _ in range(9)] == [401] * 8 + [429]

    assert (await sign_in(browser, "jo", jo), await sign_in(browser, "kit", kit)) == (429, 204)


async def test_both_services_throttle_bad_tokens_and_send_security_headers(harness, approvals):
    gateway = await start_gateway(harness)

    for client, path in ((approvals.public, "/v1/approvals"), (gateway.public, "/v1/orders")):
        answers = [await client.get(path, headers=bearer("wrong")) for _ in range(31)]

        assert [answer.status_code for answer in answers] == [401] * 30 + [429]
        assert "default-src 'none'" in answers[0].headers["Content-Security-Policy"]
        assert answers[0].headers["X-Frame-Options"] == "DENY"
    assert (await approvals.public.get("/v1/approvals")).status_code == 200


async def test_only_an_admin_manages_people(approvals):
    person = {"name": "eve", "role": "admin"}

    assert (await approvals.public.post("/v1/reviewers", json=person)).status_code == 403


async def test_a_visitor_decides_their_own_request_in_demo_mode_only(harness, approvals):
    demo = await start_approvals(harness, gateway=await start_gateway(harness), demo=True)
    await harness.publish(request := approval_request())
    await harness.settled()

    async def play(service, headers):
        url = f"/demo/approvals/{request.approval_id}/decision"
        return await service.public.post(url, json={"action": "approve"}, headers=headers)

    assert (await play(approvals, as_customer())).status_code == 404
    assert (await play(demo, bearer("forged"))).status_code == 401
    assert (await play(demo, as_customer("real@shop.test"))).status_code == 401
    assert (await play(demo, as_customer(BEN))).status_code == 404
    assert (await play(demo, as_customer())).json()["decided_by"] == "demo-visitor"
    assert await sign_in(demo.public, "demo-visitor", "-") == 401


async def test_the_tour_looks_but_cannot_act(harness, approvals):
    tour = (await start_approvals(harness, demo=True)).public
    await harness.publish(request := approval_request())
    await harness.settled()
    assert (await approvals.public.get("/demo/tour")).status_code == 404

    await tour.get("/demo/tour", params={"conversation": str(request.conversation_id)})

    page = (await tour.get(f"/console/refunds/{request.approval_id}")).text
    assert "BK-7" in page and "Approve $" not in page
    url = f"/v1/approvals/{request.approval_id}/decision"
    decided = await tour.post(url, json={"action": "approve"}, headers=await csrf_header(tour))
    assert decided.status_code == 403


async def test_a_name_that_only_looks_the_same_is_another_name(approvals, browser):
    password = await password_of_new(approvals, "kim")

    statuses = [await sign_in(browser, name, password) for name in ("\u212aim", "kİm", "KIM")]

    assert statuses == [401, 401, 204]


async def test_the_tour_shows_nothing_of_another_visitor_or_a_real_customer(harness):
    tour = (await start_approvals(harness, demo=True)).public
    mine, theirs = approval_request(order_id="BK-71"), approval_request(order_id="BK-72")
    real = approval_request(order_id="BK-73", customer_email="real@shop.test")
    for request in (mine, theirs, real):
        await harness.publish(request)
    await harness.settled()
    paths = ["/console", "/console/history", "/console/audit", "/v1/approvals", "/v1/audit"]
    paths += [f"/console/refunds/{request.approval_id}" for request in (mine, theirs, real)]

    async def orders_seen(**query):
        await tour.get("/demo/tour", params=query)
        pages = "".join([(await tour.get(path)).text for path in paths])
        return [id for id in ("BK-71", "BK-72", "BK-73") if id in pages]

    assert await orders_seen(conversation=str(mine.conversation_id)) == ["BK-71"]
    assert await orders_seen(conversation=str(real.conversation_id)) == []
    assert await orders_seen() == []
