"""An order's buttons and forms, with the real refunds and approvals behind them."""

from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from countersign_contracts.base import now
from countersign_contracts.refunds import ApprovalRequested
from tests.support import eventually, shop
from tests.support.browser import PHONE, in_browser_loop
from tests.support.full_shop import COAT, FULL_POLICY, HOME, start_full_shop
from tests.support.photos import from_a_phone

pytestmark = in_browser_loop

LAMP = shop.line("Lamp", "40.00", id="l", quantity=2)


class Customer:
    def __init__(self, window, approvals, staff):
        self.window, self._approvals, self._staff = window, approvals, staff
        self.sheet = window.chat.get_by_role("dialog")
        self.quote = self.sheet.get_by_role("status")
        self.send = self.sheet.get_by_role("button", name="Send request")
        self.card = window.log.get_by_role("group", name="request").last

    async def open_orders(self):
        await self.window.chat.get_by_role("button", name="Your orders").click()

    def buttons(self, order):
        return self.sheet.get_by_role("group", name=f"Order {order}").get_by_role("button")

    async def open_form(self, order, label):
        await self.open_orders()
        await self.buttons(order).filter(has_text=label).click()

    async def sent(self, **fields):
        """Sends the form, and returns what a reviewer is asked."""
        await self.send.click()
        await expect(self.card).to_contain_text("Waiting for review")
        return await self.window.harness.event(ApprovalRequested, **fields)

    async def staff_do(self, path, **body):
        async def done():
            return (
                await self._approvals.public.post(path, json=body, headers=self._staff)
            ).is_success

        await eventually(done, 30)


@pytest.fixture
def with_orders(harness, embed):
    async def start(*orders, **settings):
        refunds = await start_full_shop(harness, *orders, **settings)
        approvals = await shop.start_approvals(harness, refunds)
        window = await embed(refunds=refunds)
        await window.launch()
        return Customer(window, approvals, await shop.reviewer(approvals))

    return start


async def test_an_exchange_is_priced_before_it_is_sent_and_followed_until_done(with_orders):
    ada = await with_orders(shop.delivered("A-1", COAT, LAMP), shop.booking())
    await ada.open_orders()
    await expect(ada.buttons("A-1")).to_have_text(["Return", "Exchange", "Report a problem", "Ask"])
    await expect(ada.buttons("BK-7")).to_have_text(["Cancel", "Move the booking", "Ask"])
    await ada.window.assert_accessible()

    await ada.sheet.get_by_role("button", name="Exchange").click()
    await expect(ada.sheet.get_by_role("option", name="XS (out of stock)")).to_be_disabled()
    await ada.sheet.get_by_label("Change to").select_option("coat-xl")
    await expect(ada.quote).to_contain_text("$15.00 to pay")
    await ada.window.assert_accessible()
    id = (await ada.sent()).approval_id

    await expect(ada.card).to_contain_text("To pay to the shop: $15.00")
    await ada.staff_do(f"/v1/approvals/{id}/decision", action="approve")
    await expect(ada.card.locator(".badge")).to_have_text("Approved")
    await ada.staff_do(f"/v1/payouts/{id}/sent")
    await expect(ada.card.locator(".badge")).to_have_text("Done")


async def test_a_broken_lamp_is_claimed_with_a_photo_from_a_phone(with_orders, page):
    await page.set_viewport_size(PHONE)
    await page.emulate_media(color_scheme="dark")
    policy = FULL_POLICY.replace("[claims]", "[claims]\nphoto_required = true")
    ada = await with_orders(shop.delivered("A-1", COAT, LAMP), policy=policy)
    await ada.open_form("A-1", "Report a problem")
    for choice in ("It arrived damaged", "Refund", "Lamp"):
        await ada.sheet.get_by_label(choice, exact=True).first.check()
    await ada.sheet.get_by_label("How many").fill("1")
    await expect(ada.quote).to_contain_text("$40.00 back")

    photos = ada.sheet.get_by_label("Photos (at least one)")
    await photos.set_input_files({"name": "a.pdf", "mimeType": "", "buffer": b"%PDF"})
    await ada.send.click()
    await expect(ada.quote).to_contain_text("a.pdf was not sent. That file is not a JPEG")
    await ada.window.assert_accessible()
    await photos.set_input_files({"name": "a.heic", "mimeType": "", "buffer": from_a_phone("HEIF")})
    asked = await ada.sent()

    assert (asked.reason, asked.amount_minor) == ("damaged", 4000)
    upright = ada.window.log.get_by_role("img", name="Your photo")
    await expect(upright).to_have_attribute("width", "320")
    await ada.window.assert_accessible()


async def test_an_address_is_changed_from_the_keyboard_and_withdrawn(with_orders, page):
    ada = await with_orders(shop.order("A-1", "pending", COAT, shipping_address=HOME))
    await ada.open_form("A-1", "Change the address")
    await expect(ada.sheet.get_by_role("textbox", name="City")).to_have_value("Salem")

    await page.keyboard.press("Tab")
    await page.keyboard.type("80 <b>Dock</b> Street")
    await expect(ada.quote).to_contain_text("80 <b>Dock</b> Street")
    await ada.window.assert_accessible()
    await page.keyboard.press("Enter")
    await expect(ada.card).to_contain_text("80 <b>Dock</b> Street, Salem")
    await ada.card.get_by_role("button", name="Withdraw").press("Enter")

    await expect(ada.card.locator(".badge")).to_have_text("Withdrawn")
    await expect(ada.card).to_be_focused()


async def test_a_booking_has_one_named_time_in_the_order_list_and_the_form(with_orders):
    year = now().year + 1
    ada = await with_orders(shop.booking() | {"starts_at": f"{year}-07-01T13:30:00Z"})
    as_the_agent_says = f"July 1, {year} at 9:30 AM EDT"

    await ada.open_orders()
    await expect(ada.sheet).to_contain_text(as_the_agent_says)
    await ada.sheet.get_by_role("button", name="Move the booking").click()
    await expect(ada.sheet.get_by_text("It is booked for")).to_contain_text(as_the_agent_says)


async def test_a_booking_is_moved_on_the_shop_s_clock(with_orders):
    ada = await with_orders(shop.booking())
    await ada.open_form("BK-7", "Move the booking")
    start, year = ada.sheet.get_by_label("New York time"), now().year + 1

    await start.fill(f"{year}-07-01T09:30")
    asked = await ada.sent()

    assert asked.terms.starts_at == datetime(year, 7, 1, 13, 30, tzinfo=UTC)


async def test_a_return_that_is_paid_on_receipt_asks_for_the_goods(with_orders):
    ada = await with_orders(shop.delivered("A-1", shop.line("Desk", "90.00", category="furniture")))
    await ada.open_form("A-1", "Return")
    await ada.sheet.get_by_label("Store credit").check()
    id = (await ada.sent()).approval_id

    await ada.staff_do(f"/v1/approvals/{id}/decision", action="approve")

    await expect(ada.card.locator(".badge")).to_have_text("Send the goods back")
    await expect(ada.card).to_contain_text("Store credit for A-1")
    await expect(ada.window.log).to_contain_text("Post it to 4 Mill Lane.")
