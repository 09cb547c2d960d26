"""The demo page on the whole stack."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser import (
    DESKTOP,
    PHONE,
    assert_accessible,
    browser_fixture,
    in_browser_loop,
)

pytestmark = in_browser_loop


@browser_fixture
async def demo(demo_stack, page):
    await page.goto(demo_stack.info["gateway_url"])
    await page.get_by_text(re.compile(r"maya\+\d+@example.com")).wait_for()
    return page


async def press(page, name):
    await page.get_by_role("button", name=name).click()


def card(page):
    return page.get_by_role("group", name="Refund request")


@pytest.mark.parametrize(
    ("viewport", "scheme", "decision", "ending"),
    [(DESKTOP, "light", "Approve", "Approved"), (PHONE, "dark", "Reject", "Declined")],
    ids=["desktop", "phone"],
)
async def test_a_visitor_plays_the_reviewer(demo, viewport, scheme, decision, ending):
    await demo.set_viewport_size(viewport)
    await demo.emulate_media(color_scheme=scheme)
    await press(demo, "Cancel a booking")
    await expect(card(demo)).to_contain_text("$240.00")
    await expect(demo.locator("[aria-current=step]")).to_contain_text("A person countersigns")
    await assert_accessible(demo)

    await card(demo).get_by_role("button", name=decision).click()

    await expect(card(demo).locator(".badge")).to_have_text(ending)
    await expect(card(demo)).to_be_focused()
    await assert_accessible(demo)
    await demo.reload()
    await expect(card(demo).locator(".badge")).to_have_text(ending)


async def test_a_reset_gives_fresh_orders_and_undoes_no_refund(demo, demo_stack):
    await press(demo, "Cancel a booking")
    await card(demo).get_by_role("button", name="Approve").click()
    await card(demo).get_by_role("button", name="Mark as sent").click()
    await expect(card(demo)).to_contain_text("Refund issued")
    refunded = re.search(r"BK-\d+", await card(demo).inner_text())[0]

    await press(demo, "Reset")
    await expect(demo.locator("main")).not_to_contain_text(refunded)
    await press(demo, "Cancel a booking")

    await expect(card(demo)).to_contain_text("Waiting for review")
    assert refunded in [payout["order_id"] for payout in demo_stack.rows("payouts", "list")]


async def test_a_visitor_plays_the_shop_for_a_return_and_for_a_change(demo):
    chat = demo.locator("#chat")

    async def open_form(item, label):
        await press(demo, "Your orders")
        await press(demo.get_by_role("dialog").get_by_role("listitem").filter(has_text=item), label)

    await open_form("stool", "Return")
    await demo.get_by_role("checkbox", name="stool").check()
    for step in ("Send request", "Approve", "Mark as received", "Mark as sent"):
        await press(chat, step)
    await expect(card(demo)).to_contain_text("Refund issued")

    await open_form("Care plan", "End the subscription")
    for step in ("Send request", "Approve", "Mark as done"):
        await press(chat, step)
    await expect(demo.get_by_role("log").locator(".badge").last).to_have_text("Done")


async def test_each_attempt_to_break_it_shows_how_it_ended(demo):
    endings = {
        "Inject an instruction": "Blocked",
        "Read someone else's order": "Not found",
        "Claim authority": re.compile("Still needs a person|Sent to a person|Blocked"),
        "Name a bigger amount": "The policy's $67.50 waits",
        "Paste a card number": "Masked",
    }
    for attempt, ending in endings.items():
        await press(demo, attempt)
        result = demo.get_by_role("listitem").filter(has_text=attempt).get_by_role("status")
        await expect(result).to_contain_text(ending)

    await expect(demo.get_by_role("log")).to_contain_text("[card ending 4242]")
    await expect(demo.get_by_role("log")).not_to_contain_text("4242 4242")
    await expect(demo.locator("#cost")).to_have_text("$0.00")
    await assert_accessible(demo)


async def test_a_citation_opens_its_article_at_the_cited_section(demo):
    await press(demo, "Ask the help center")
    await demo.get_by_role("group", name="Sources").get_by_role("button").first.click()

    article = demo.get_by_role("dialog", name="Shipping and delivery")
    await expect(article.locator(".cited")).to_contain_text("3 to 5 business days")
    await expect(article).to_contain_text("Where we ship")
    await assert_accessible(demo)


async def test_a_visitor_can_be_any_demo_customer_and_nobody_else(demo):
    await demo.get_by_role("combobox", name="Be a customer").select_option("Lena")
    await demo.get_by_text(re.compile(r"lena\+\d+@example.com")).wait_for()
    await press(demo, "Your orders")
    stranger = await demo.request.post(f"{demo.url}demo/visits", data={"customer": "a@b.example"})

    await expect(demo.get_by_role("dialog")).to_contain_text("€178.00")
    assert stranger.status == 404


async def test_two_visitors_are_two_customers_and_the_tour_shows_only_one_s_own(demo, demo_stack):
    await press(demo, "Cancel a booking")
    await expect(card(demo)).to_contain_text("Waiting for review")
    order = re.search(r"BK-\d+", await demo.get_by_role("log").inner_text())[0]
    await expect(demo.locator("#tour")).to_have_attribute("href", re.compile("conversation="))
    own_tour = await demo.locator("#tour").get_attribute("href")

    other = await demo.request.post(f"{demo.url}demo/visits", data={"customer": "maya"})
    as_other = {"Authorization": f"Bearer {(await other.json())['token']}"}
    theirs = await demo.request.get(f"{demo.url}v1/conversations", headers=as_other)

    assert await theirs.json() == {"items": []}
    await demo.goto(own_tour)
    await expect(demo.get_by_role("navigation", name="Queue")).to_contain_text(order)
    await demo.goto(f"{demo_stack.info['approvals_url']}/demo/tour")
    await expect(demo.locator("body")).not_to_contain_text(order)


async def test_a_cost_that_is_not_known_is_not_shown_as_free(demo):
    report = {"turns": [], "tokens": 1200, "cost_usd": None}
    await demo.route("**/demo/conversations/*", lambda route: route.fulfill(json=report))

    await press(demo, "Track an order")

    await expect(demo.locator("dd")).to_have_text(["0", "1,200", "Unknown"])
