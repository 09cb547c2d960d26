"""A team's day in the queue: notes, saved and unsent replies, owners, filters and batches."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from countersign_contracts.conversation import Handoff, Outcome, Reply
from countersign_contracts.refunds import RefundExecute
from countersign_contracts.team import HandoffRequested, PersonReplied
from tests.browser.console import MARKUP, button, look
from tests.support import shop
from tests.support.browser import in_browser_loop

pytestmark = in_browser_loop


async def ticket(desk, reason):
    """Its address in the API."""
    await desk.turn("Help?", Reply.handing_off("Passed on.", Handoff(reason=reason)))
    return f"/v1/tickets/{(await desk.harness.events(HandoffRequested))[-1].id}"


async def open_row(page, name):
    async with page.expect_navigation():
        await page.locator("#queue").get_by_role("link", name=name).click()


@pytest.fixture
def reply(page):
    return page.get_by_label("Reply to the customer")


async def test_unsent_text_survives_all_but_sending_and_signing_out(desk, page, reply):
    url, _ = await ticket(desk, "repairs"), await ticket(desk, "delivery")
    kit, note = await shop.reviewer(desk.approvals, "kit"), page.get_by_label("For your team only")
    await desk.sign_in(page)
    await open_row(page, "Repairs")
    await reply.fill("We do repairs")
    await note.fill(MARKUP)

    await open_row(page, "Delivery")
    await expect(reply).to_be_empty()
    await reply.fill("It left today")
    await open_row(page, "Repairs")
    await reply.focus()
    await desk.approvals.public.post(f"{url}/reply", json={"text": "Kit here."}, headers=kit)
    await expect(page.locator("#owner")).to_contain_text("kit has this")
    await page.keyboard.type(", gladly.")
    await page.reload()
    await expect(reply).to_have_value("We do repairs, gladly.")

    await button(page, "Add private note").click()
    await expect(page.locator("#notes li")).to_contain_text(["rae"])
    await look(page)
    await page.reload()
    await expect(note).to_be_empty()
    await desk.approvals.public.post(f"{url}/resolve", headers=kit)
    await expect(page.locator("#stranded")).to_contain_text("We do repairs, gladly.")
    assert [sent.text for sent in await desk.harness.events(PersonReplied)] == ["Kit here."]

    await open_row(page, "Delivery")
    cookies = await page.context.cookies()
    await page.goto("about:blank")
    await page.context.clear_cookies()
    await desk.sign_in(page, name="jo")
    await open_row(page, "Delivery")
    await expect(reply).to_be_empty()
    address = page.url
    await page.goto("about:blank")  # an open page reloads itself when its session changes
    await page.context.add_cookies(cookies)
    await page.goto(address)
    await expect(reply).to_have_value("It left today")
    await button(page, "Sign out").click()
    await expect(button(page, "Sign in")).to_be_visible()
    assert await page.evaluate("localStorage.length") == 0


async def test_a_reply_that_was_on_its_way_is_not_put_back_in_the_box(desk, page, reply):
    for reason in ("repairs", "delivery"):
        await ticket(desk, reason)
    await desk.sign_in(page)
    await open_row(page, "Repairs")
    has_arrived = asyncio.Event()

    async def never_answer(route):
        await route.fetch()
        has_arrived.set()

    await page.route("**/reply", never_answer)
    await reply.fill("We do repairs")
    await button(page, "Send reply").click()
    await has_arrived.wait()
    await open_row(page, "Delivery")
    await open_row(page, "Repairs")

    await expect(reply).to_be_empty()
    await expect(page.locator("#stranded")).to_contain_text("reply may have been sent")
    await expect(page.locator("#stranded .quote")).to_have_text("We do repairs")
    await button(page, "Discard it").click()
    await expect(page.locator("#stranded")).to_be_hidden()


async def test_a_reply_is_saved_edited_inserted_and_deleted(desk, page, reply):
    await ticket(desk, "repairs")
    await desk.sign_in(page)
    await open_row(page, "Repairs")
    await reply.fill("We repair lamps.")
    await page.get_by_text("Save this reply").click()
    await page.get_by_label("Its title").fill("Lamps")
    await page.keyboard.press("Enter")
    await expect(button(page, "Insert")).to_be_visible()
    await reply.fill("Hello Ada,")

    await page.get_by_role("link", name="Edit the saved replies").click()
    saved = page.get_by_role("region", name="Lamps")
    await saved.get_by_text("Edit or delete").click()
    await saved.get_by_label("Text").fill("we repair all lamps.")
    await look(page)
    await button(page, "Save").click()
    await expect(saved.locator(".quote")).to_have_text("we repair all lamps.")
    await page.go_back()
    await page.get_by_label("Saved reply").select_option(label="Lamps")
    await button(page, "Insert").click()
    await expect(reply).to_have_value("Hello Ada, we repair all lamps.")
    await button(page, "Send reply").dblclick()
    await expect(page.locator("#transcript .person")).to_contain_text(["Hello Ada, we repair"])
    await expect(reply).to_be_empty()

    await page.get_by_role("link", name="Edit the saved replies").click()
    await saved.get_by_text("Edit or delete").click()
    await button(page, "Delete").click()
    await button(page.get_by_role("dialog"), "Delete").click()
    await expect(page.get_by_role("main")).to_contain_text("There are none yet")
    assert len(await desk.harness.events(PersonReplied)) == 1


async def test_taking_over_asks_first_and_the_filter_stays(desk, page):
    url, _ = await ticket(desk, "repairs"), await ticket(desk, "delivery")
    kit = await shop.reviewer(desk.approvals, "kit")
    await desk.approvals.public.post(f"{url}/take", headers=kit)
    await desk.sign_in(page)
    await open_row(page, "Repairs")
    rows, dialog = page.locator("#queue a"), page.get_by_role("dialog")

    for key in ("t", "Enter"):
        await page.keyboard.press(key)
    await expect(dialog).to_contain_text("kit has this")
    await page.keyboard.press("Enter")
    await expect(page.locator("dialog")).to_have_count(0)
    await page.get_by_label("Whose").select_option("me")
    await expect(page.locator("#count")).to_have_text("0 of 2 waiting")
    await button(page, "Take over").click()
    await button(dialog, "Take over").click()
    await expect(rows).to_contain_text(["Yours"])

    await open_row(page, "Repairs")
    await expect(page.get_by_label("Whose")).to_have_value("me")
    await page.get_by_label("Assign to").select_option(label="Nobody")
    await button(page, "Assign").click()
    await expect(page.locator("#owner")).to_contain_text("Nobody has this")
    await expect(rows).to_have_count(0)


async def test_several_requests_are_approved_after_a_summary(desk, page):
    requests = [
        await shop.request_refund(desk.harness),
        shop.approval_request(90000, order_id="B-2", required_role="lead"),
        shop.approval_request(2500, order_id="B-3"),
        shop.approval_request(700, order_id="B-4", currency="EUR"),
    ]
    for request in requests[1:3]:
        await desk.harness.publish(request)
    await desk.harness.settled()
    await desk.sign_in(page, role="reviewer")
    await expect(page.locator("#queue li").nth(1)).to_contain_text("Needs a lead")
    await page.keyboard.type("jxjxjx")
    await desk.harness.publish(requests[3])
    await page.get_by_role("checkbox", name="B-4").check()
    await expect(page.locator("#queue :checked")).to_have_count(4)
    await look(page)

    await page.keyboard.press("v")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await expect(page.get_by_role("region", name="Left out")).to_contain_text("needs a lead")
    await expect(page.locator("#batch dd strong")).to_have_text(["€7.00", "$145.00"])
    await look(page)
    quicker = f"/v1/approvals/{requests[2].approval_id}/decision"
    kit = await shop.reviewer(desk.approvals, "kit")
    await desk.approvals.public.post(quicker, json={"action": "reject"}, headers=kit)
    await button(page, "Approve 3 requests").click()

    await expect(page.locator("h1")).to_have_text("2 approved, 1 not")
    outcomes = ["Approved", re.compile("Not approved.*rejected by kit"), "Approved"]
    await expect(page.locator(".outcome")).to_have_text(outcomes)
    for request in (requests[0], requests[3]):
        command = await desk.harness.event(RefundExecute, approval_id=request.approval_id)
        assert command.amount_minor == request.amount_minor


async def test_a_rewritten_draft_loses_its_marks_and_its_old_source(desk, page):
    draft = shop.draft_proposal(failed_checks=["promises_money"]).draft
    await desk.turn("Malta?", Reply(outcome=Outcome.IN_REVIEW, text="Checking.", draft=draft))
    await desk.sign_in(page)
    await open_row(page, "Malta")
    marks = page.get_by_text("failed its checks")
    await expect(marks).to_be_visible()

    await page.get_by_label("Text to send").fill("I will ask our carrier today.")
    await page.reload()
    await expect(page.locator("#cites")).to_contain_text("it will cite none")
    await expect(marks).to_be_hidden()
    await button(page, "Send my edit").click()

    await expect(page.locator("#transcript")).to_contain_text("I will ask our carrier today.")
    await expect(page.locator("#decision")).to_contain_text("Edited by rae")
    await expect(page.get_by_role("main")).not_to_contain_text(re.compile("Shipping|failed its"))


async def test_a_second_click_never_presses_what_has_replaced_the_first(desk, page):
    await desk.sign_in(page)
    await page.goto(f"{desk.approvals.public.base_url}/console/admin")
    spot = await button(page, "Pause payouts").bounding_box()
    await page.mouse.move(spot["x"] + 30, spot["y"] + 10)
    await page.evaluate("window.sent = 0; addEventListener('submit', () => sent++)")

    async def click(count):
        await page.mouse.down(click_count=count)
        await page.mouse.up(click_count=count)

    await click(1)
    resume = button(page, "Resume payouts")
    await resume.hover()
    await click(2)

    assert await page.evaluate("sent") == 1
    await resume.click()
    await expect(button(page, "Pause payouts")).to_be_visible()


async def test_an_erased_ticket_leaves_the_screen(desk, page):
    await ticket(desk, "repairs")
    await desk.sign_in(page)
    await open_row(page, "Repairs")
    await expect(page.locator("main")).to_contain_text("Help?")

    await desk.gateway.internal.post("/erase", json={"email": shop.ADA})

    await expect(page.get_by_role("heading", level=1)).to_contain_text("no ticket")
    await expect(page.locator("main")).not_to_contain_text("Help?")
