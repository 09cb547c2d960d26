"""The chat for a visitor whom the shop has not signed in."""

import asyncio
import re
from datetime import timedelta

from playwright.async_api import expect

from countersign_contracts.base import now
from countersign_contracts.conversation import Handoff
from countersign_contracts.team import PersonReplied
from tests.browser.embedding import token
from tests.support import shop
from tests.support.browser import PHONE, assert_accessible, in_browser_loop
from tests.support.local_stack import wait_for

pytestmark = in_browser_loop


async def say(page, words):
    await page.get_by_label("Message").fill(words)
    await page.keyboard.press("Enter")


def caught_code(stack, address):
    mails = (path.read_text() for path in (stack.home / "mailbox").glob("*.eml"))
    return next((re.search(r"Subject: (\d{6})", m)[1] for m in mails if address in m), None)


async def test_a_guest_asks_confirms_a_mailed_code_and_is_answered(demo_stack, page):
    gateway = demo_stack.info["gateway_url"]
    visit = await page.request.post(f"{gateway}/demo/visits", data={"customer": "maya"})
    address, signed_in = (await visit.json())["email"], shop.bearer((await visit.json())["token"])
    orders = await page.request.get(f"{gateway}/v1/orders", headers=signed_in)
    order = (await orders.json())["items"][0]
    await page.set_viewport_size(PHONE)
    await page.goto(f"{gateway}/chat")
    log = page.get_by_role("log")

    await say(page, "How long does delivery take?")
    await expect(log.get_by_role("group", name="Sources")).to_be_visible()
    await say(page, f"Where is order {order['id']}?")
    await page.get_by_label("The email address you ordered with").fill(address)
    await page.get_by_role("button", name="Send me a code").click()
    await expect(log).to_contain_text("a code is on its way")
    await page.reload()
    await page.get_by_label("Six-digit code").fill("12345")
    await page.keyboard.press("Enter")
    await expect(log.get_by_role("alert")).to_contain_text("That code is wrong")
    await assert_accessible(page)
    await expect(log).not_to_contain_text(order["lines"][0]["name"])

    code = await asyncio.to_thread(wait_for, lambda: caught_code(demo_stack, address))
    await say(page, code)

    await expect(log).to_contain_text(order["lines"][0]["name"])
    await expect(log).not_to_contain_text(code)
    await expect(log.get_by_role("textbox")).to_have_count(0)
    await page.reload()
    await expect(log).to_contain_text(order["lines"][0]["name"])
    assert str(demo_stack.home / "mailbox") in demo_stack.printed


async def test_the_demo_page_lets_a_visitor_be_a_guest(demo_stack, page):
    await page.goto(demo_stack.info["gateway_url"])
    await page.get_by_text(re.compile(r"maya\+\d+@example.com")).wait_for()

    await page.get_by_role("combobox").select_option("guest")
    await expect(page.locator("#about")).to_contain_text("find the code")
    await page.locator("#scenarios").get_by_role("button", name=re.compile("BK-")).first.click()

    await expect(page.get_by_role("button", name="Send me a code")).to_be_visible()


async def test_a_guest_leaves_an_address_comes_back_and_gives_way_to_a_customer(embed, page):
    await page.set_viewport_size(PHONE)
    window = await embed([None], guests=True)
    await window.launch()
    turn = await window.exchange(
        "A person", "One moment.", "handoff", handoff=Handoff(reason="asked")
    )
    field = window.chat.get_by_label("Leave your email address")
    await field.fill("kim@")
    await field.press("Enter")
    await expect(window.log).to_contain_text("does not look like an email address")
    await field.fill("kim@example.com")
    await field.press("Enter")
    await expect(window.log).to_contain_text("can reply to kim@example.com")

    await page.reload()
    await window.launch()
    await expect(window.log).to_contain_text("can reply to kim@example.com")
    await window.assert_accessible()

    await page.evaluate("(token) => { tokens[0] = token }", token())
    await page.evaluate("document.querySelector('script[src]').dataset.signedIn = 'yes'")
    await expect(window.log).not_to_contain_text("One moment.")
    assert turn.customer.is_guest
    assert (await window.exchange("Hello again")).customer.email == shop.ADA


async def test_a_token_that_cannot_be_renewed_is_tried_again_and_the_chat_says_so(embed, page):
    window = await embed([token()])
    await window.launch()
    turn = await window.exchange("Hello")
    notice = window.chat.locator("#notice")
    await page.reload()
    await page.evaluate("(token) => { tokens[0] = token }", token(exp=now() - timedelta(hours=1)))

    await window.launch()
    await expect(notice).to_contain_text("trying again")
    reply = PersonReplied(conversation_id=turn.conversation_id, author="rae", text="Still there?")
    await window.harness.publish(reply)
    await page.evaluate("(token) => { tokens[0] = token }", token())

    await expect(window.log).to_contain_text("Still there?")
    await expect(notice).to_be_empty()
