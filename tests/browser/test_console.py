"""Deciding refunds in the console, and every page's accessibility."""

from playwright.async_api import expect

from countersign_contracts.conversation import Citation, Handoff, Outcome, Reply, Step, Usage
from countersign_contracts.team import PersonReplied
from tests.browser.console import MARKUP
from tests.support import shop
from tests.support.browser import DESKTOP, PHONE, assert_accessible, in_browser_loop
from tests.support.shop import booking, draft_proposal

pytestmark = in_browser_loop


async def test_a_refund_arrives_live_and_is_approved_from_the_keyboard(desk, page):
    await desk.sign_in(page)
    await desk.turn("Cancel BK-7")
    await expect(page.get_by_role("link", name="BK-7")).to_be_visible()

    await page.keyboard.press("j")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await page.get_by_label("Note for the audit log").press("Enter")
    await page.keyboard.press("Escape")
    await page.keyboard.press("a")
    assert not await shop.payouts(desk.refunds)
    await page.keyboard.press("Enter")

    await expect(page.locator("#decision")).to_contain_text("Approved $120.00 by rae")
    await expect(page.locator("#decision")).to_contain_text("To send")


async def test_approving_less_survives_a_refresh_and_a_slip(desk, page):
    await desk.turn("Cancel BK-7")
    await desk.sign_in(page)
    await page.get_by_role("link", name="BK-7").click()
    await page.get_by_text("Approve less").click()
    await expect(page.locator("#if-less")).to_contain_text("still cancels all of it")
    await page.get_by_label("Amount in USD").fill("40.255")
    await shop.import_orders(desk.refunds, booking(hours=130))
    await expect(page.locator("#changes")).to_contain_text(", now ")

    await page.get_by_role("button", name="Approve $120.00").click()
    await expect(page.get_by_role("alert")).to_contain_text("a lower amount")
    await expect(page.get_by_label("The amount as it is read")).to_contain_text("decimals")
    await page.get_by_label("Amount in USD").fill("40.25")
    await page.get_by_role("button", name="Approve this amount").click()

    await expect(page.locator("#decision")).to_contain_text("Approved $40.25")


async def test_what_someone_else_decides_changes_in_place(desk, page):
    await desk.turn("Cancel BK-7")
    await desk.sign_in(page, "lead")
    await page.get_by_role("link", name="BK-7").click()
    await expect(page.get_by_role("button", name="Reject")).to_be_visible()
    url = f"/v1/approvals/{page.url.rpartition('/')[2]}/decision"
    kit = await shop.reviewer(desk.approvals, "kit")

    await desk.approvals.public.post(url, json={"action": "reject"}, headers=kit)

    await expect(page.locator("#decision")).to_contain_text("Rejected by kit")
    await expect(page.get_by_role("navigation", name="Queue")).to_contain_text("0 waiting")
    await desk.approvals.internal.post("/reviewers/disable", json={"name": "rae"})
    await expect(page.get_by_role("button", name="Sign in")).to_be_visible()


async def test_every_page_is_accessible_and_shows_text_as_text(desk, page, tmp_path):
    closest = Citation(article_id="a", title=MARKUP, section="Repairs", url="/help/a")
    handoff = Handoff(reason="no_answer", priority="P1", closest_articles=[closest])
    failed = Step(service="retriever", name="answer", latency_ms=9, failure="model_unavailable")
    again = failed.model_copy(
        update={"failure": None, "attempt": 2, "usage": Usage(input_tokens=9), "input": MARKUP}
    )
    draft = draft_proposal(text=f"</textarea>{MARKUP}", failed_checks=["promises_money"]).draft
    await desk.turn("Malta?", Reply(outcome=Outcome.IN_REVIEW, text="Checking.", draft=draft))
    await desk.turn("I'd like to return everything in A-1")
    await desk.turn(MARKUP, Reply.handing_off("Passed on.", handoff), failed, again)
    await desk.sign_in(page)
    rows = page.get_by_role("navigation", name="Queue").get_by_role("link")
    await expect(rows).to_contain_text(["Ticket", "Refund", "Draft"])

    async def look(name):
        await page.wait_for_load_state()
        for width, viewport in (("phone", PHONE), ("desktop", DESKTOP)):
            await page.set_viewport_size(viewport)
            await assert_accessible(page)
            await page.screenshot(path=tmp_path / f"{name}-{width}.png")
        assert not await page.locator("main img, main b").count()

    await rows.nth(1).click()
    await look("refund")
    await rows.nth(2).click()
    await look("draft")
    assert not await page.get_by_role("button", name="Approve").count()
    await rows.nth(0).click()
    await page.get_by_label("Reply to the customer").fill("We do repairs.")
    await page.get_by_role("button", name="Send reply").click()
    await expect(page.locator("#transcript")).to_contain_text("We do repairs.")
    await look("ticket")
    await page.get_by_role("button", name="Resolve").click()
    await expect(page.locator("#decision")).to_contain_text("Resolved by rae")
    assert len(await desk.harness.events(PersonReplied)) == 1
    await page.get_by_role("link", name="See the steps").click()
    await expect(page.locator("main")).to_contain_text("Failed: model unavailable")
    await look("turn")
    for name in ("History", "Dashboard", "Audit log", "Admin"):
        await page.get_by_role("link", name=name).click()
        await expect(page.get_by_role("heading", level=1)).to_have_text(name)
        await look(name)
    await page.get_by_role("button", name="Pause payouts").click()
    await expect(page.get_by_role("button", name="Resume payouts")).to_be_enabled()
    await page.emulate_media(color_scheme="dark")
    await assert_accessible(page)
