"""The console on the gateway, refunds and approvals, with the test as classifier and retriever."""

from dataclasses import dataclass

from playwright.async_api import expect

from countersign_contracts.dispatch import MessageReceived
from tests.support import shop
from tests.support.browser import DESKTOP, PHONE, assert_accessible, browser_fixture
from tests.support.shop import booking, delivered, line

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'
LAMPS = delivered(
    "A-1",
    line("Desk lamp", "35.00", quantity=2, tax="5.40"),
    line("Sale rug", "20.00", final_sale=True),
    discount="9.00",
    payments=[{"method": "card", "amount": "56.40"}, {"method": "gift_card", "amount": "30.00"}],
)


@dataclass
class Desk:
    harness: object
    gateway: object
    refunds: object
    approvals: object

    async def turn(self, text, reply=None, *steps):
        """With no reply, the message goes to refunds as a request."""
        await self.gateway.public.post(
            "/v1/chat", json={"message": text}, headers=shop.as_customer()
        )
        await self.harness.settled()
        turn = (await self.harness.events(MessageReceived))[-1].turn
        request = shop.as_classified(turn)
        await self.harness.publish(turn.answered(reply, *steps) if reply else request)
        await self.harness.settled()

    async def sign_in(self, page, role="admin", name="rae"):
        person = {"name": name, "role": role}
        added = (await self.approvals.internal.post("/reviewers", json=person)).json()
        await page.goto(f"{self.approvals.public.base_url}/console")
        await assert_accessible(page)
        await page.get_by_label("Name").fill(name)
        await page.get_by_label("Password").fill(added["password"])
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("navigation", name="Queue")).to_be_visible()
        await page.wait_for_load_state()
        return {"name": name, "password": added["password"]}


@browser_fixture
async def desk(harness):
    refunds = await shop.start_refunds(harness, booking(), LAMPS)
    gateway = await shop.start_gateway(harness, refunds, reply_wait_seconds=0.01)
    return Desk(harness, gateway, refunds, await shop.start_approvals(harness, refunds, gateway))


async def look(page):
    """Accessible on a phone in the dark and on a desktop in the light, with text shown as text."""
    await page.wait_for_load_state()
    for viewport, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        await page.set_viewport_size(viewport)
        await page.emulate_media(color_scheme=scheme)
        await assert_accessible(page)
    assert not await page.locator("main img, main b").count()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)
