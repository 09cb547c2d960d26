"""An admin keeps the policy and the articles, and uploads exports."""

import re

from playwright.async_api import expect

from countersign_approvals.api import articles
from countersign_approvals.api.uploads import LIMIT
from countersign_contracts.refunds import PolicyPublished
from countersign_contracts.topology import REFUNDS
from tests.browser.console import MARKUP, Desk, button, look
from tests.refunds.orders.importing.order_files import SQUARESPACE
from tests.retriever import helpers
from tests.support import shop
from tests.support.browser import in_browser_loop
from tests.support.shop import POLICY, delivered, line

pytestmark = in_browser_loop


async def as_admin(harness, page, path, refunds=None, retriever=None):
    """Gives the API as a second admin, `ben`."""
    approvals = await shop.start_approvals(harness, refunds, retriever=retriever)
    await Desk(harness, None, refunds, approvals).sign_in(page)
    await page.goto(f"{approvals.public.base_url}/console/admin/{path}")
    approvals.public.headers.update(await shop.reviewer(approvals, "ben", "admin"))
    return approvals.public


async def go(page, control):
    async with page.expect_navigation():
        await control.press("Enter")


async def test_a_policy_is_saved_only_once_its_effects_are_seen(harness, page):
    refunds = await shop.start_refunds(harness, delivered("A-1", line("Vase", "30"), days_ago=40))
    await shop.say(harness, "Return A-1")
    ben = await as_admin(harness, page, "policy", refunds)
    editor, check, save = page.get_by_label("in TOML"), button(page, "Check"), button(page, "Save")
    await expect(editor).to_have_value(POLICY)
    await expect(save).to_be_disabled()

    await editor.fill(POLICY.replace("[returns]", "[returns"))
    await check.press("Enter")
    await button(page, "Show line 5").press("Enter")
    await page.keyboard.type("[returns]")
    await expect(editor).to_have_value(POLICY)

    longer = POLICY.replace("= 30", f"= 60  # {MARKUP}")
    await editor.fill(longer)
    await check.press("Enter")
    cost = "1 of 1 past requests would change. It would have cost $30.00 more."
    await expect(page.get_by_text(cost)).to_be_visible()
    await expect(page.get_by_role("row", name="returns.window_days 30 60")).to_be_visible()
    await page.get_by_text("Line by line").click()
    await look(page)
    await editor.press("Space")
    await expect(save).to_be_disabled()
    await expect(page.get_by_text(cost)).to_be_hidden()

    await editor.fill(longer)
    await check.press("Enter")
    await expect(save).to_be_enabled()
    await ben.put("/v1/policy", json={"toml": POLICY.replace("500", "900"), "based_on": 1})
    await save.press("Enter")
    await expect(page.get_by_text("ben has changed the policy meanwhile")).to_be_visible()
    await check.press("Enter")
    await expect(page.get_by_text("ben saved revision 2")).to_be_visible()
    await expect(page.get_by_role("row", name="$900.00 $500.00")).to_be_visible()
    await page.get_by_label("Why").fill("For the holidays")
    await go(page, save)
    await expect(page.get_by_text("Saved as revision 3")).to_be_visible()
    await expect(editor).to_have_value(longer)

    await harness.settled()
    await go(page, page.get_by_role("link", name="Audit log"))
    await expect(page.get_by_text("returns.window_days: 30 → 60")).to_be_visible()
    await page.go_back()

    await go(page, page.get_by_role("link", name="Load revision 1"))
    await expect(editor).to_have_value(POLICY)
    await page.get_by_text("[returns]", exact=True).click()
    await look(page)

    await harness.sql(REFUNDS, "DELETE FROM policies", owner=True)
    await go(page, page.get_by_role("link", name="Policy", exact=True))
    await expect(editor).to_have_value(re.compile("^# A starting point"))
    await check.press("Enter")
    await expect(save).to_be_enabled()
    await go(page, save)
    await expect(page.get_by_text("Saved as revision")).to_be_visible()


async def test_articles_are_written_tried_uploaded_and_never_overwritten_unseen(
    harness, page, tmp_path, monkeypatch
):
    retriever = await helpers.start(harness, helpers.DELIVERY, second_opinion=False)
    ben = await as_admin(harness, page, "articles/new?title=Do+you+wrap+gifts%3F", None, retriever)
    text = page.get_by_label("Text")
    await button(page, "Try").press("Enter")
    await expect(page.get_by_text("Nothing is close enough")).to_be_visible()

    await text.fill(f"Yes, we wrap gifts for €3 each. `{MARKUP}`")
    await go(page, button(page, "Save"))
    await button(page, "Try").press("Enter")
    await expect(page.get_by_text("The first passage is close enough")).to_be_visible()

    [mine] = (await ben.get("/v1/articles", params={"show": "edited"})).json()["items"]
    theirs = {"title": MARKUP, "body": "Wrapping is free.", "based_on": mine["version"]}
    await ben.put("/v1/article", params={"id": mine["id"]}, json=theirs)
    await text.fill("We wrap gifts for €4.")
    await button(page, "Save").press("Enter")
    await expect(page.get_by_text("ben changed this article")).to_be_visible()
    await expect(page.get_by_text("Wrapping is free.")).to_be_visible()
    await look(page)
    await go(page, button(page, "Save mine over it"))
    await go(page, button(page, "Delete"))
    await expect(page.get_by_text("This article is deleted")).to_be_visible()
    await go(page, button(page, "Restore"))
    await expect(text).to_have_value("We wrap gifts for €4.")

    await harness.publish(PolicyPublished(title="Refunds", body="Within 30 days.", revision=1))
    await harness.settled()
    monkeypatch.setattr(articles, "ARTICLES_AT_ONCE", 2)
    await go(page, page.get_by_role("link", name="All articles"))
    await look(page)
    await go(page, page.get_by_role("link", name="Next"))
    await go(page, page.get_by_role("link", name="Refunds"))
    await expect(page.get_by_text("This article is written from the policy")).to_be_visible()
    await expect(button(page, "Save")).to_have_count(0)

    await go(page, page.get_by_role("link", name="All articles"))
    await go(page, page.get_by_role("link", name="Upload", exact=True))
    folder = helpers.folder_of(tmp_path / "help", {"cars/parking.md": "Behind us.", "a.png": b"x"})
    await page.get_by_label("Or a whole folder").set_input_files(folder)
    await page.get_by_label("Also remove").check()
    await button(page, "Import").press("Enter")
    report = page.get_by_role("region", name="Report")
    await expect(report).to_contain_text("1 added, 0 updated, 0 unchanged, 1 removed")
    await expect(report).to_contain_text("Kept as written in the console")
    await expect(report).to_contain_text("help/a.png")
    await look(page)


async def test_an_export_is_uploaded_and_its_report_is_text(harness, page, tmp_path):
    await as_admin(harness, page, "uploads", await shop.start_refunds(harness))
    picker = page.get_by_label("File", exact=True)
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(LIMIT + 1)
    await picker.set_input_files(tmp_path / "huge.csv")
    await button(page, "Import").press("Enter")
    await expect(page.get_by_text("an upload may be 64 MB at most")).to_be_visible()

    export = re.sub(r"2027-02-1(\d) \S+ -0500", r"0\1/02/2027", SQUARESPACE)
    export = export.replace("Gift Card,25.00", "Gift Card,<b>lots</b>")
    await picker.set_input_files(
        {"name": "<b>.csv", "mimeType": "text/csv", "buffer": export.encode()}
    )
    await button(page, "Import").press("Enter")
    await expect(page.get_by_label("01/02/2027 is")).to_be_focused()

    await page.get_by_label("01/02/2027 is").select_option("dmy")
    await button(page, "Import").press("Enter")
    report = page.get_by_role("region", name="Report")
    await expect(report).to_contain_text("Imported 1 orders; 1 new or changed.")
    await expect(report).to_contain_text("<b>lots</b>")
    await expect(page.get_by_role("region", name="Recent uploads")).to_contain_text("<b>.csv")
    await look(page)
