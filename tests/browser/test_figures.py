"""A customer rates an answer, and the team finds it from the dashboard."""

from playwright.async_api import expect

from countersign_contracts.conversation import Choice, Reply
from tests.browser.console import MARKUP, button, look
from tests.support import eventually, shop
from tests.support.browser import in_browser_loop

pytestmark = in_browser_loop


async def test_a_rating_can_be_changed_survives_a_reload_and_offers_a_person(embed, page):
    window = await embed()
    await window.launch()
    await window.exchange("Hello", "Hello!")
    turn = await window.exchange("Do you ship abroad?", "We do.", "answered")
    helpful, not_helpful = (button(window.chat, name) for name in ("Helpful", "Not helpful"))
    a_person = button(window.chat, "Talk to a person")

    async def is_kept_as_not_helpful():
        url = f"/v1/conversations/{turn.conversation_id}"
        transcript = await window.gateway.public.get(url, headers=shop.as_customer())
        return transcript.json()["messages"][-1]["rating"] == "not_helpful"

    await helpful.click()
    await expect(helpful).to_have_attribute("aria-pressed", "true")
    await expect(a_person).to_have_count(0)
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await eventually(is_kept_as_not_helpful)

    await page.reload()
    await window.launch()
    await expect(not_helpful).to_have_attribute("aria-pressed", "true")
    await expect(helpful).to_have_attribute("aria-pressed", "false")
    await window.assert_accessible()

    await page.route("**/rating", lambda route: route.abort())
    await helpful.click()
    await expect(window.chat.locator("#notice")).to_contain_text("can't reach support")
    await expect(not_helpful).to_have_attribute("aria-pressed", "true")

    await a_person.click()
    await window.turn("Talk to a person")
    await expect(a_person).to_have_count(0)


async def test_a_figure_opens_its_list_and_that_a_conversation(desk, page):
    await desk.turn("Cancel BK-7")
    a_person = [Choice(label="Talk to a person")]
    await desk.turn(MARKUP, Reply(outcome="suggested", text="These may help.", choices=a_person))
    await desk.turn("Do you ship?", Reply(outcome="answered", text="We do."))
    await desk.sign_in(page)

    await page.get_by_role("link", name="Dashboard").click()
    await expect(page.get_by_role("link", name="Write the article")).to_be_visible()
    await page.wait_for_load_state()
    await page.get_by_text("As a table").first.press("Enter")
    await expect(page.get_by_role("table")).to_contain_text("Abandoned")
    await look(page)

    await page.locator(".value", has_text="2: Waiting").press("Enter")
    await expect(page.get_by_role("heading", name="2 conversations")).to_be_visible()
    await look(page)

    await page.get_by_role("link", name="Cancel BK-7").press("Enter")
    await expect(page.locator("#standing")).to_contain_text("A request waits for a decision")
    await expect(page.get_by_role("link", name="Refund · BK-7")).to_be_visible()
    await look(page)
