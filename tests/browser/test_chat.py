"""The chat inside a shop's page, on a real gateway, with the test as the services behind it."""

import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest
from playwright.async_api import expect

from countersign_cli.stack.ports import free_port
from countersign_contracts.base import now
from countersign_contracts.conversation import Citation, Intent, Reply
from countersign_contracts.dispatch import MessageReceived, QuestionClassified
from countersign_contracts.refunds import ApprovalDecided, RefundSettled
from countersign_contracts.team import PersonReplied
from countersign_contracts.topology import GATEWAY
from tests.browser.embedding import token
from tests.support import eventually, shop
from tests.support.browser import (
    DESKTOP,
    PHONE,
    assert_accessible,
    browser_fixture,
    in_browser_loop,
)

pytestmark = in_browser_loop

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'


@browser_fixture
async def window(embed):
    window = await embed()
    await window.launch()
    return window


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_a_question_shows_progress_and_then_its_answer_with_a_link(embed, page, viewport):
    await page.set_viewport_size(viewport)
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    window = await embed()
    await assert_accessible(page)
    await window.launch()
    await expect(window.chat.get_by_role("heading", name="Acme support")).to_be_visible()

    await window.type("Do you ship abroad?")
    turn = await window.turn("Do you ship abroad?")
    await expect(window.log).to_contain_text("Reading your message")
    await window.harness.publish(
        QuestionClassified.of(turn, Intent(route="question", confidence=1))
    )
    await expect(window.log).to_contain_text("Searching the help center")
    source = Citation(article_id="s", title="Shipping", section="Abroad", url="/help/shipping")
    answer = Reply(outcome="answered", text="We do.", citations=[source])
    await window.harness.publish(turn.answered(answer))

    link = window.log.get_by_role("link", name="Shipping Abroad")
    await expect(link).to_have_attribute("href", f"{page.url}help/shipping")
    await expect(window.log).not_to_contain_text("Searching")
    await expect(window.chat.get_by_role("status")).to_have_text("Assistant: We do.")
    await window.assert_accessible()
    assert not [address for address in addresses if "eyJ" in address]
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("button", name="Chat with us")).to_be_focused()


async def test_a_site_that_is_not_allowed_gets_no_button_and_no_frame(embed, site, complaints):
    window = await embed(allowed_origins="https://shop.example.com")
    await eventually(lambda: any("ALLOWED_ORIGINS lacks" in each for each in complaints), 30)
    assert await window.page.get_by_role("button").count() == 0

    site.body = f'<iframe src="{window.gateway.public.base_url}/chat"></iframe>'
    await window.page.reload()
    await eventually(lambda: any("frame-ancestors" in each for each in complaints), 30)
    assert await window.chat.get_by_label("Message").count() == 0
    complaints.clear()


async def test_markup_stays_text_whoever_wrote_it_and_a_person_is_named(window):
    source = Citation(article_id="s", title=MARKUP, section=MARKUP, url="javascript:alert(1)")
    turn = await window.exchange(MARKUP, f"Re: {MARKUP}", "answered", citations=[source])
    reply = PersonReplied(conversation_id=turn.conversation_id, author="Rae", text=f"Hi {MARKUP}")
    await window.harness.publish(reply)

    await expect(window.log.locator(".bubble")).to_have_text(
        [MARKUP, f"Re: {MARKUP}", f"Hi {MARKUP}"]
    )
    await expect(window.log.locator(".person")).to_contain_text("Rae, from our team")
    assert await window.log.locator("img, a, .bubble *").count() == 0
    await window.assert_accessible()


async def test_conversations_survive_a_reload_and_can_be_reopened(window):
    first = await window.exchange("First", "One.")
    await window.chat.get_by_role("button", name="New conversation").click()
    second = await window.exchange("Second", "Two.")
    assert first.conversation_id != second.conversation_id

    await window.page.reload()
    await window.launch()
    await expect(window.log.locator(".bubble")).to_have_text(["Second", "Two."])
    await window.chat.get_by_role("button", name="Past conversations").click()
    await window.chat.get_by_role("dialog").get_by_role("button", name="First").click()
    await expect(window.log.locator(".bubble")).to_have_text(["First", "One."])


async def test_what_was_said_while_the_gateway_was_down_arrives_once(window, site):
    turn = await window.exchange("Hello", "Hi.")
    await window.gateway.stop()
    await expect(window.chat.get_by_role("alert")).to_contain_text("Reconnecting")
    reply = PersonReplied(conversation_id=turn.conversation_id, author="Rae", text="Still here.")
    await window.harness.publish(reply)

    async with window.page.expect_request("**/events?*") as resumed:
        await shop.start_gateway(window.harness, port=window.gateway.settings.port)

    assert "last-event-id" in (await resumed.value).headers
    await expect(window.log.locator(".bubble")).to_have_text(["Hello", "Hi.", "Still here."])
    await expect(window.chat.locator("#notice")).to_be_empty()


async def test_a_reply_marks_the_button_on_the_shops_other_pages_until_it_is_read(embed):
    mail = {"smtp_url": f"smtp://127.0.0.1:{free_port()}", "mail_from": "help@shop.example"}
    window = await embed(**mail, mail_unseen_seconds=3600)
    page, marked = window.page, window.page.locator("button.unread")
    assert await page.locator("iframe").get_attribute("src") is None
    await window.launch()
    turn = await window.exchange("Hello", "Hi.")
    await page.wait_for_function("localStorage.getItem('countersign-chatted-at')")
    site = page.url
    await page.goto("about:blank")
    reply = PersonReplied(conversation_id=turn.conversation_id, author="Rae", text="Still here.")
    await window.harness.publish(reply)
    await window.harness.settled()

    await page.goto(f"{site}lamps")
    await expect(marked).to_have_text("New message")
    assert await window.harness.sql(GATEWAY, "SELECT 1 FROM unseen_messages")
    await marked.click()
    await expect(window.log).to_contain_text("Still here.")

    async with page.expect_response("**/v1/conversations") as looked:
        await page.goto(f"{site}rugs")
    await (await looked.value).finished()
    await window.chat.locator("body").evaluate("new Promise((done) => setTimeout(done))")
    await expect(page.get_by_role("button", name="Chat with us")).to_be_visible()
    await expect(marked).to_have_count(0)


async def test_news_waits_to_be_mailed_until_the_chat_is_on_screen(embed):
    mail = {"smtp_url": f"smtp://127.0.0.1:{free_port()}", "mail_from": "help@shop.example"}
    window = await embed(**mail, mail_unseen_seconds=3600)
    await window.launch()
    turn = await window.exchange("Hello", "Hi.")
    await window.page.keyboard.press("Escape")
    await expect(window.page.get_by_role("button", name="Chat with us")).to_be_visible()

    async def is_seen():
        return not await window.harness.sql(GATEWAY, "SELECT 1 FROM unseen_messages")

    reply = PersonReplied(conversation_id=turn.conversation_id, author="Rae", text="Still here.")
    await window.harness.publish(reply)
    launcher = window.page.get_by_role("button", name="New message")
    await expect(launcher).to_be_visible()
    await window.harness.settled()
    assert not await is_seen()

    await launcher.click()
    await eventually(is_seen, 30)


async def test_a_message_whose_answer_is_lost_is_not_sent_twice(window):
    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await window.page.route("**/v1/chat", lose_the_answer, times=1)
    await window.exchange("Hello", "Hi.")

    await expect(window.log.locator(".bubble")).to_have_text(["Hello", "Hi."])
    assert len(await window.harness.events(MessageReceived)) == 1


async def test_an_expired_token_is_renewed_or_else_explained(embed):
    expired = token(exp=now() - timedelta(hours=1))
    window = await embed([expired])
    await window.launch()
    await window.type("Hello")
    await expect(window.log).to_contain_text("Not sent")
    await expect(window.chat.get_by_role("alert")).to_contain_text("Sign in again")
    await window.assert_accessible()

    await window.page.evaluate("(token) => { tokens[0] = token }", token())
    await window.log.get_by_role("button", name="Send again").click()

    assert (await window.turn("Hello")).customer.email == shop.ADA
    await expect(window.chat.locator("#notice")).to_be_empty()


@pytest.mark.parametrize("noticed", ["on opening", "at once"])
async def test_the_next_customer_on_the_page_sees_nothing_of_the_last(embed, noticed):
    window = await embed([token()])
    await window.launch()
    await window.exchange("Something private")

    await window.page.evaluate("(token) => { tokens[0] = token }", token(email=shop.BEN))
    if noticed == "at once":
        await window.page.evaluate("document.querySelector('script[src]').dataset.token = ''")
    else:
        await window.page.get_by_role("button", name="Close").click()
        await window.launch()

    await expect(window.log).not_to_contain_text("Something private")
    await expect(window.chat.get_by_label("Message")).to_be_editable()
    await window.type("Hello")
    assert (await window.turn("Hello")).customer.email == shop.BEN


async def test_a_message_over_the_rate_limit_is_kept_to_be_sent_later(embed):
    window = await embed(rate_limit_per_minute=1)
    await window.launch()
    await window.exchange("One")
    await window.type("Two")

    await expect(window.chat.get_by_role("alert")).to_contain_text("We'll send this one in about")
    await expect(window.log.locator(".bubble").last).to_have_text("Two")


async def test_a_card_follows_its_refund_to_every_ending(window):
    endings = {
        "Declined": [(ApprovalDecided, "rejected")],
        "Expired": [(ApprovalDecided, "expired")],
        "Approved": [(ApprovalDecided, "approved")],
        "Payment failed": [(ApprovalDecided, "approved"), (RefundSettled, "failed")],
        "Withdrawn": [],
    }
    card = window.log.get_by_role("group", name="Refund request").last
    for label, news in endings.items():
        id = uuid4()
        turn = await window.exchange(
            f"Until {label}", f"Asked {id}", "refund_pending", approval_id=id
        )
        await expect(card.locator(".badge")).to_have_text("Waiting for review")
        terms = {"approval_id": id, "conversation_id": turn.conversation_id, "order_id": "BK-7"}
        terms |= {"currency": "USD", "amount_minor": 12000}
        for kind, status in news:
            more = {"revision": 1} if kind is RefundSettled else {"approved_minor": 12000}
            await window.harness.publish(kind(**terms, **more, status=status))
        if not news:
            await window.exchange("Never mind", "Taken back.", "refund_withdrawn", approval_id=id)
        await expect(card.locator(".badge")).to_have_text(label)
    await window.assert_accessible()


async def test_orders_show_each_currency_with_its_own_decimals(embed, harness):
    prices = {"JPY": "4500", "KWD": "12.345", "USD": "19.90"}
    orders = [shop.booking(code, price, currency=code) for code, price in prices.items()]
    window = await embed(refunds=await shop.start_refunds(harness, *orders))
    await window.launch()

    await window.chat.get_by_role("button", name="Your orders").click()

    await expect(window.chat.locator(".total")).to_have_text(["¥4,500", "KWD 12.345", "$19.90"])
    await window.assert_accessible()


async def test_outside_demo_mode_there_is_a_guide_and_nothing_of_the_demo(harness, page):
    gateway = await shop.start_gateway(harness)
    visit, report = await asyncio.gather(
        gateway.public.post("/demo/visits", json={"customer": "maya"}),
        gateway.public.get(f"/demo/conversations/{uuid4()}"),
    )
    await page.set_viewport_size(PHONE)
    await page.goto(str(gateway.public.base_url))

    assert (visit.status_code, report.status_code) == (404, 404)
    await expect(page.locator("pre")).to_contain_text(f"{gateway.public.base_url}/static/embed.js")
    await assert_accessible(page)
