"""Staff search, read a customer's story and the audit log, type amounts, and work the brakes."""

from playwright.async_api import expect

from countersign_contracts.refunds import PayoutReported
from countersign_contracts.topology import APPROVALS
from tests.browser.console import MARKUP, button, look
from tests.support import shop
from tests.support.browser import in_browser_loop

pytestmark = in_browser_loop


async def follow(page, name):
    async with page.expect_navigation():
        await page.get_by_role("link", name=name).first.click()


async def test_a_search_leads_to_a_story_and_an_amount_is_read_back_and_audited(desk, page):
    await shop.import_orders(desk.refunds, shop.delivered("C-9", shop.line(MARKUP, "5.00")))
    await desk.turn("Cancel BK-7")
    await desk.sign_in(page)

    await page.keyboard.press("/")
    await page.keyboard.type("ADA@")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await look(page)
    await follow(page, shop.ADA)
    story = page.get_by_role("region", name="Their story").get_by_role("listitem")
    await expect(story).to_contain_text(["$120.00 · BK-7", "Cancel BK-7"])
    await expect(page.get_by_role("link", name="Start a request")).to_have_count(3)
    await look(page)

    await follow(page, "$120.00 · BK-7")
    await page.get_by_text("Approve less").click()
    approve = button(page, "Approve this amount")
    for typed, said in {
        "1e1": "in digits",
        "1,000": "$1,000.00 is more",
        "50,50": "$50.50 of",
    }.items():
        await page.get_by_label("Amount in USD").fill(typed)
        await expect(page.get_by_label("The amount as it is read")).to_contain_text(said)
        await expect(approve).to_be_enabled(enabled=typed == "50,50")
    await approve.click()
    await expect(page.locator("#decision")).to_contain_text("Approved $50.50")
    await expect(page.locator("#decision")).to_contain_text("To send")

    await follow(page, "History")
    await follow(page, "To send or do")
    await expect(page.locator("main li")).to_contain_text(["$50.50 · BK-7"])
    await look(page)

    await follow(page, "Audit log")
    await page.get_by_role("combobox", name="Person").select_option("rae")
    await page.get_by_role("textbox", name="Subject").fill("bk-7")
    await page.get_by_label("From").fill("2020-01-01")
    async with page.expect_navigation():
        await button(page, "Filter").click()
    await expect(page.locator("main li")).to_contain_text(["Approved $50.50"])
    await expect(page.locator("main li")).to_have_count(1)
    assert "time_zone=&" not in f"{page.url}&"
    await look(page)


async def test_a_second_click_never_undoes_a_pause_and_a_lost_session_loses_nothing(desk, page):
    login = await desk.sign_in(page)
    await follow(page, "Admin")
    pause, resume = button(page, "Pause payouts"), button(page, "Resume payouts")
    box = await pause.bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    await page.mouse.dblclick(*centre)
    await expect(resume).to_be_enabled()
    await page.mouse.click(*centre)
    await page.keyboard.press("Enter")

    await page.get_by_label("Currency").fill("eur")
    await page.get_by_label("Amount (empty lifts it)").fill("1.000,50")
    await expect(page.get_by_label("What the cap will be")).to_contain_text("€1,000.50")
    await desk.harness.sql(APPROVALS, "DELETE FROM sessions")
    await button(page, "Set cap").click()
    await expect(page.locator("#caps")).to_contain_text("session has ended")
    await expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    await page.request.post(f"{desk.approvals.public.base_url}/v1/session", data=login)
    await button(page, "Set cap").click()

    await expect(page.locator("#caps > p")).to_have_text("€1,000.50")
    await expect(page.get_by_role("link", name="Sign in again")).to_be_hidden()
    await expect(pause).to_be_disabled()
    await look(page)
    await page.goto(f"{desk.approvals.public.base_url}/no/such/page")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("no page at that address")
    await look(page)


async def test_a_late_second_click_does_not_mark_the_next_payout_as_sent(desk, page):
    await shop.import_orders(desk.refunds, shop.booking("BK-8"))
    lead = await shop.reviewer(desk.approvals, "kit")
    for order in ("BK-7", "BK-8"):
        request = await shop.request_refund(desk.harness, f"Cancel {order}")
        await desk.harness.settled()
        url = f"/v1/approvals/{request.approval_id}/decision"
        await desk.approvals.public.post(url, json={"action": "approve"}, headers=lead)
    await desk.sign_in(page)
    await follow(page, "To do")
    sent = button(page, "Mark $120.00 as sent")
    await expect(sent).to_have_count(2)

    await sent.first.click()
    await expect(sent).to_have_count(1)
    await sent.click()

    await expect(page.locator("#to-do")).to_contain_text("This is the next one")
    await desk.harness.settled()
    assert len(await desk.harness.events(PayoutReported)) == 1
