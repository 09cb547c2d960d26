"""The chat in other languages, and a reply's buttons."""

from uuid import uuid4

from playwright.async_api import expect

from countersign_contracts.conversation import Choice, Citation, Handoff, Reply, RequestInReply
from countersign_contracts.refunds import ApprovalRequested
from tests.support import eventually, shop
from tests.support.browser import PHONE, in_browser_loop
from tests.support.full_shop import COAT, start_full_shop

pytestmark = in_browser_loop

YES_OR_NO = [Choice(label="Yes"), Choice(label="No")]
SPILLING = """() => [...document.querySelectorAll("#chat *")]
    .filter((node) => node.checkVisibility() && !node.matches(".visually-hidden"))
    .filter((node) => node.scrollWidth > node.clientWidth + 1 && node.clientWidth)
    .map((node) => node.outerHTML.slice(0, 120))"""


def request(kind, approval_id=None):
    return RequestInReply(kind=kind, order_id="A-1", amount_minor=0, approval_id=approval_id)


async def test_a_german_shop_s_customer_is_served_in_german_on_a_phone(harness, embed, site, page):
    await page.set_viewport_size(PHONE)
    site.language = "de-CH"
    refunds = await start_full_shop(harness, shop.delivered("A-1", COAT))
    approvals = await shop.start_approvals(harness, refunds)
    window = await embed(refunds=refunds)
    sheet, card = window.chat.get_by_role("dialog"), window.log.get_by_role("group", name="Anfrage")

    async def assert_fits():
        assert await page.frames[1].evaluate(SPILLING) == []
        await window.assert_accessible()

    await page.get_by_role("button", name="Chatten Sie mit uns").click()
    await expect(window.chat.get_by_label("Nachricht")).to_be_editable()
    await assert_fits()
    await window.chat.get_by_role("button", name="Ihre Bestellungen").click()
    await expect(sheet).to_contain_text("Zugestellt am")
    await assert_fits()
    await sheet.get_by_role("button", name="Problem melden").click()
    await sheet.get_by_label("Es kam beschädigt an").check()
    await expect(sheet.get_by_role("radio", name="Ersetzen", exact=True)).to_be_visible()
    await sheet.get_by_role("button", name="Zurück", exact=True).click()
    await sheet.get_by_role("button", name="Umtauschen").click()
    await sheet.get_by_label("Ändern in").select_option("coat-xl")
    await expect(sheet.get_by_role("status")).to_contain_text("15,00 $ zu zahlen")
    await expect(sheet.get_by_role("status")).to_contain_text("Coat gegen XL umtauschen")
    await assert_fits()
    await sheet.get_by_role("button", name="Anfrage senden").click()
    await expect(card).to_contain_text("Coat gegen XL umtauschen (A-1)")
    await assert_fits()

    asked = await harness.event(ApprovalRequested)
    assert asked.summary == "exchange Coat for XL (A-1), with $15.00 more to pay"
    path, staff = f"/v1/approvals/{asked.approval_id}/decision", await shop.reviewer(approvals)

    async def approved():
        response = await approvals.public.post(path, json={"action": "approve"}, headers=staff)
        return response.is_success

    await eventually(approved, 30)
    await expect(window.log).to_contain_text("Unser Team hat die Anfrage „Coat gegen XL umtauschen")
    await assert_fits()


async def test_the_page_and_its_launcher_follow_the_conversation(embed, page):
    window = await embed()
    await window.launch()
    await window.type("Hola")
    turn = (await window.turn("Hola")).model_copy(update={"language": "es"})

    await window.harness.publish(turn.answered(Reply(outcome="smalltalk", text="Buenas.")))

    await expect(window.chat.get_by_label("Mensaje")).to_be_focused()
    await expect(window.chat.get_by_role("heading", name="Ayuda de Acme")).to_be_visible()
    await expect(window.chat.locator("html")).to_have_attribute("lang", "es")
    await expect(window.chat.get_by_role("status")).to_have_text("Asistente: Buenas.")
    await expect(window.log).to_contain_text("Usted")
    await expect(page.get_by_role("button", name="Cerrar")).to_be_visible()
    await window.chat.get_by_role("button", name="Nueva conversación").click()
    await expect(window.chat.get_by_label("Message")).to_be_focused()


async def test_a_proposal_has_buttons_and_no_card_until_it_is_opened(embed, page):
    window = await embed()
    await window.launch()
    choices = window.log.get_by_role("group", name="Choices")
    cards = window.log.get_by_role("group", name="request")
    proposed = [request("exchange"), request("address_change")]
    await window.exchange(
        "Swap it", "Shall I?", "needs_confirmation", requests=proposed, choices=YES_OR_NO
    )
    await expect(choices.get_by_role("button")).to_have_text(["Yes", "No"])
    await expect(window.chat.get_by_role("status")).to_contain_text("Buttons: Yes; No.")
    await expect(cards).to_have_count(0)
    await window.assert_accessible()

    await choices.get_by_role("button", name="Yes").press("Enter")

    await expect(choices).to_have_count(0)
    await expect(window.chat.get_by_label("Message")).to_be_focused()
    opened = [request(each.kind, uuid4()) for each in proposed]
    reply = Reply(outcome="handoff", text="Done.", handoff=Handoff(reason="x"), requests=opened)
    await window.harness.publish((await window.turn("Yes")).answered(reply))
    await expect(cards).to_contain_text(["Exchange", "Address change"])
    await expect(cards).to_contain_text(["Waiting for review"] * 2)
    await expect(choices).to_have_count(0)


async def test_suggested_articles_come_with_a_way_to_a_person(embed):
    window = await embed()
    await window.launch()
    article = Citation(article_id="s", title="Shipping", section="", url="/help/shipping")
    person = Choice(label="Talk to a person")
    await window.exchange("Boats?", "Maybe.", "suggested", citations=[article], choices=[person])

    articles = window.log.get_by_role("group", name="Suggested articles")
    await expect(articles.get_by_role("link")).to_have_text(["Shipping"])
    await window.log.get_by_role("button", name=person.label).click()
    await expect(window.log.get_by_role("listitem").last).to_contain_text(person.label)
    await window.turn(person.label)
