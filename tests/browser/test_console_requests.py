"""Staff start, decide and finish every kind of request in the console."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

from playwright.async_api import expect

from countersign_contracts.base import now
from countersign_contracts.conversation import Handoff, Reply
from countersign_contracts.dispatch import MessageReceived
from countersign_contracts.refunds import ApprovalRequested
from countersign_contracts.requests import Request, Terms
from countersign_contracts.team import HandoffRequested
from tests.browser.console import MARKUP, Desk, button, look
from tests.support import shop
from tests.support.browser import assert_accessible, browser_fixture, in_browser_loop
from tests.support.full_shop import COAT, HOME, opened, request, start_full_shop
from tests.support.photos import photo
from tests.support.shop import booking, delivered, line, order

pytestmark = in_browser_loop

ORDERS = (
    delivered("A-1", COAT, line(MARKUP, "40.00", id="l")),
    delivered("A-2", line("Chair", "90.00", id="h", quantity=3, category="furniture")),
    order("A-3", "pending", COAT, shipping_address=HOME, customer_email=shop.BEN),
    booking(customer_email=shop.BEN),
)


@browser_fixture
async def desk(harness):
    refunds = await start_full_shop(harness, *ORDERS)
    gateway = await shop.start_gateway(harness, refunds, reply_wait_seconds=0.01)
    return Desk(harness, gateway, refunds, await shop.start_approvals(harness, refunds, gateway))


async def open_form(page, search, kind):
    await page.get_by_role("searchbox").fill(search)
    await page.keyboard.press("Enter")
    await page.get_by_role("link", name="Start a request").click()
    await page.get_by_role("link", name=kind, exact=True).click()


async def test_an_exchange_goes_from_a_ticket_to_done(desk, page):
    await desk.turn(
        "Too small", Reply.handing_off("Passed on.", Handoff(reason="no_answer", priority="P2"))
    )
    await desk.sign_in(page)
    await page.get_by_role("link", name="No answer").click()
    await look(page)
    await page.get_by_role("link", name="Start a request for A-1").click()
    await page.get_by_role("link", name="Exchange").click()
    await expect(button(page, "Start the request")).to_be_disabled()
    await page.get_by_role("spinbutton", name="Coat").fill("1")
    await page.get_by_label("Swap Coat for").select_option("coat-xl")
    await expect(page.locator("output")).to_contain_text("Coat for XL (A-1), with $15.00 more")
    await look(page)
    await button(page, "Start the request").click()

    await expect(page.locator("#effects")).to_contain_text("must collect $15.00")
    await expect(page.locator("#queue")).to_contain_text("Exchange Coat for XL")
    await look(page)
    await button(page, "Approve").click()
    await page.get_by_role("link", name="Do it, and mark it as done").click()
    await expect(page.locator("#to-do")).to_contain_text("$15.00 from the customer")
    await button(page, "Mark as done").click()

    await expect(page.locator("#count")).to_contain_text("nothing to send or do")
    await page.get_by_role("link", name="Audit log").click()
    await expect(page.get_by_role("main")).to_contain_text("Payout marked sent")
    await page.get_by_role("link", name="Payout marked sent").click()
    await expect(page.locator("#transcript li")).to_have_count(4)
    assert "$0.00" not in await page.locator("body").inner_text()


async def test_changes_show_old_and_new_and_goodwill_waits_for_a_second_person(desk, page):
    await desk.sign_in(page)
    await open_form(page, "a 3", "Address change")
    typed = {"Street": "80 Dock Street", "City": "Salem", "Postal code": "97301"}
    for label, text in typed.items():
        await page.get_by_label(label).fill(text)
    await button(page, "Start the request").click()
    await expect(page.locator("#request dd")).to_contain_text(["5 Fir Road", "80 Dock Street"])

    await open_form(page, "BK-7", "Reschedule")
    new = (now() + timedelta(days=9)).astimezone(ZoneInfo("America/New_York"))
    await page.get_by_label("The new time").fill(f"{new:%Y-%m-%d}T09:30")
    await button(page, "Start the request").click()
    await expect(page.locator("#request")).to_contain_text(f"{new:%d %b %Y}, 09:30")

    await open_form(page, "A-1", "Refund")
    await page.get_by_label("Reason").select_option("goodwill")
    await page.get_by_label("Amount in USD").fill("500")
    await expect(page.locator("output")).to_contain_text("Only $120.00 of A-1 is left")
    await page.get_by_label("Amount in USD").fill("25")
    await page.get_by_label("Pay it").select_option("store_credit")
    await page.get_by_label("Note for staff").fill(MARKUP)
    await button(page, "Start the request").click()

    await expect(page.locator("h1")).to_have_text("Refund $25.00 in store credit for A-1")
    await expect(page.locator("#request")).to_contain_text(MARKUP)
    await expect(page.locator("#decision")).to_contain_text("someone else must decide it")
    await expect(page.locator("#decision button")).to_have_text(["Withdraw it"])
    assert len(await desk.harness.events(ApprovalRequested)) == 3
    await button(page, "Withdraw it").click()
    await expect(page.locator("#decision")).to_contain_text("Withdrawn")


async def test_goodwill_that_joins_an_open_ticket_comes_with_its_form_filled_in(desk, page):
    await desk.turn("Hm", Reply.handing_off("Passed on.", Handoff(reason="no_progress")))
    await desk.sign_in(page)
    await page.get_by_role("link", name="No progress").click()
    await expect(page.locator("#forms")).to_be_hidden()
    [turn] = [received.turn for received in await desk.harness.events(MessageReceived)]
    for order_id, amount in (("A-2", None), ("A-1", 1250)):
        form = Request(order_id=order_id, reason="goodwill", terms=Terms(amount_minor=amount))
        asked = Handoff(reason="goodwill", form=form)
        about = {"conversation_id": turn.conversation_id, "customer": turn.customer}
        await desk.harness.publish(
            HandoffRequested(**about, turn_id=turn.id, message="Some of it back?", handoff=asked)
        )
    await desk.harness.settled()
    await page.reload()

    await expect(page.locator("#forms")).to_contain_text("A-1, with nothing returned. $12.50 is")
    await look(page)
    for link, reason in (("Start a request", "changed_mind"), ("goodwill form", "goodwill")):
        await page.get_by_role("link", name=f"{link} for A-2").click()
        await expect(page.get_by_label("Reason")).to_have_value(reason)
        await expect(page.get_by_label("Amount in USD")).to_have_value("")
        await page.go_back()
    await page.get_by_role("link", name="Open the goodwill form for A-1").click()
    await expect(page.get_by_label("Amount in USD")).to_have_accessible_description(
        re.compile(r"\$12.50 is the customer's own figure\. ")
    )
    await page.get_by_label("Note for staff").fill("It came late")
    await look(page)
    await button(page, "Start the request").click()

    await expect(page.locator("h1")).to_have_text("Refund $12.50 for A-1")
    await desk.harness.settled()
    [started] = await desk.harness.events(ApprovalRequested)
    assert (started.reason, started.conversation_id) == ("goodwill", turn.conversation_id)


async def test_some_chairs_are_approved_and_fewer_come_back(desk, page):
    await opened(desk.harness, request(order_id="A-2"))
    await desk.sign_in(page)
    await page.get_by_role("link", name="A-2").click()
    await expect(page.locator("#effects")).to_contain_text("until someone marks the goods")
    await page.get_by_text("Approve only some items").click()
    await page.get_by_role("spinbutton", name="Chair").fill("2")
    await expect(page.locator("[data-preview] output")).to_contain_text("refund $180.00")
    await expect(page.locator("[data-preview] output")).to_contain_text("again: 1 × Chair")
    await button(page, "Approve $270.00").click()
    await expect(page.get_by_role("alert")).to_contain_text("only some items")
    await button(page, "Approve these items").click()

    await page.get_by_role("link", name="Mark the goods as received").click()
    await page.get_by_text("Only some came back").click()
    await page.get_by_role("spinbutton", name="Chair").fill("1")
    other = await opened(desk.harness, request())
    await desk.harness.settled()
    await desk.approvals.public.post(
        f"/v1/approvals/{other.approval_id}/decision",
        json={"action": "approve"},
        headers=await shop.reviewer(desk.approvals, "kit"),
    )
    await expect(button(page, "Mark $120.00 as sent")).to_be_visible()
    await expect(page.get_by_role("spinbutton", name="Chair")).to_be_focused()
    await expect(page.locator("output")).to_contain_text("refund $90.00")
    await look(page)
    await button(page, "Mark these as received").click()
    await button(page, "Mark $90.00 as sent").click()

    await expect(page.locator("#count")).to_contain_text("1, oldest first")
    await desk.harness.settled()
    await page.get_by_role("link", name="Dashboard").click()
    await expect(page.locator(".account .figures")).to_contain_text("$90.00")


async def test_a_broken_lamp_goes_from_the_customers_photo_to_money_sent(harness, embed, page):
    refunds = await start_full_shop(harness, delivered("A-1", line("Lamp", "40.00")))
    ada = await embed(refunds=refunds)
    approvals = await shop.start_approvals(harness, refunds, ada.gateway)
    await ada.launch()
    await button(ada.chat, "Your orders").click()
    form = ada.chat.get_by_role("dialog")
    await form.get_by_role("button", name="Report a problem").click()
    for choice in ("It arrived damaged", "Refund"):
        await form.get_by_label(choice, exact=True).first.check()
    picture = {"name": "lamp.jpg", "mimeType": "image/jpeg", "buffer": photo()}
    await form.get_by_label("Photos").set_input_files(picture)
    await button(form, "Send request").click()

    console = await page.context.new_page()
    await Desk(harness, ada.gateway, refunds, approvals).sign_in(console, "reviewer")
    await console.get_by_role("link", name="Refund · Damaged").click()
    shown = console.locator("#request").get_by_role("img", name="The customer's photo")
    await expect(shown).to_have_js_property("naturalWidth", 80)
    await assert_accessible(console)
    await button(console, "Approve $40.00").click()
    await console.get_by_role("link", name="Send it, and mark it as sent").click()
    await button(console, "Mark $40.00 as sent").click()

    await expect(ada.log).to_contain_text("Refund issued")
    assert [(p["status"], p["amount_minor"]) for p in await shop.payouts(refunds)] == [
        ("succeeded", 4000)
    ]
