"""Signing in, the account page and the admin's People page."""

import re

from playwright.async_api import expect

from tests.browser.console import button, look
from tests.support.browser import PHONE, browser_fixture, in_browser_loop
from tests.support.shop import start_approvals
from tests.support.staff import Person, code_of, enrolled, sign_in_at

pytestmark = in_browser_loop


@browser_fixture
async def approvals(harness):
    return await start_approvals(harness)


def heading(page, name):
    return page.get_by_role("heading", name=name, level=1)


async def shown_once(page):
    dialog = page.locator("#shown-once")
    await expect(dialog).to_be_visible()
    await look(page)
    return (await dialog.locator("pre").inner_text()).splitlines()


async def enrol(page, person, **more):
    """Gives the recovery codes."""
    person.secret = (await page.locator(".key code").inner_text()).replace(" ", "")
    form = page.locator("form.enrol")
    await form.get_by_label("Current password").fill(person.password)
    for label, text in {"Code that the app": code_of(person.secret), **more}.items():
        await form.get_by_label(label).fill(text)
    await page.keyboard.press("Enter")
    codes = await shown_once(page)
    async with page.expect_navigation():
        await button(page, "I have saved them").click()
    return codes


async def test_someone_changes_their_password_and_adds_a_second_factor_on_a_phone(approvals, page):
    jo = await Person.added(approvals)
    await page.set_viewport_size(PHONE)
    await sign_in_at(page, jo, "/console/history")
    async with page.expect_navigation():
        await page.locator(".top a[href='/console/account']").click()
    form = page.get_by_role("region", name="Password")
    await form.get_by_label("Current password").fill(jo.password)
    for new in ("too short", "marble otter lantern"):
        await form.get_by_label("New password").fill(new)
        await form.get_by_label("Type it again").fill(new)
        await page.keyboard.press("Enter")
        await expect(form).to_contain_text("needs 12" if "short" in new else "password is changed")
    jo.password = new

    await page.get_by_text("Set up an authenticator app").click()
    await look(page)
    assert len(await enrol(page, jo)) == 10

    await expect(page.locator("main")).to_contain_text("10 recovery codes left")
    await look(page)
    async with page.expect_navigation():
        await button(page, "Sign out").click()
    await page.get_by_label("Name").fill("jo")
    await page.get_by_label("Password").fill(jo.password)
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Code")).to_be_focused()
    await page.keyboard.type("12345\n")
    await expect(page.get_by_role("alert")).to_contain_text("That code is not right")
    await look(page)
    await page.get_by_label("Code").fill(code_of(jo.secret, 1))
    await page.keyboard.press("Enter")
    await expect(heading(page, "Your account")).to_be_visible()


async def test_an_open_queue_gives_way_until_a_required_factor_is_set_up(approvals, page):
    ada, jo = await enrolled(approvals, "ada", "admin"), await Person.added(approvals)
    await sign_in_at(page, jo, "/console")

    async with page.expect_navigation():
        await ada.call("PUT", "/v1/sign-in-rules", second_factor_required=True)

    await expect(heading(page, "Set up a second factor")).to_be_visible()
    await look(page)
    await enrol(page, jo, **{"API token": jo.token})
    await expect(page.get_by_role("navigation", name="Queue")).to_be_visible()


async def test_an_admin_manages_people(approvals, page):
    ada = await enrolled(approvals, "ada", "admin")
    await page.context.add_cookies(
        [
            {
                "name": "countersign_session",
                "value": ada.cookie,
                "url": str(approvals.public.base_url),
            }
        ]
    )
    await page.goto(f"{approvals.public.base_url}/console/admin/people")

    async def press_and_confirm(name):
        await button(page, name).press("Enter")
        await page.locator("dialog[open] [value=yes]").press("Enter")

    async def credentials():
        lines = await shown_once(page)
        await button(page, "I have saved them").click()
        return Person(approvals, *(line.partition(": ")[2] for line in lines))

    await page.get_by_role("textbox", name="Name", exact=True).fill("Jo O'Neil")
    await page.keyboard.press("Enter")
    jo = await credentials()
    row = page.locator("#people li", has_text=jo.name).locator(".who")
    await page.get_by_role("combobox", name=f"Role of {jo.name}").select_option("lead")
    await button(page, f"Set role of {jo.name}").press("Enter")
    await expect(row).to_contain_text(re.compile(r"lead\s+No second factor"))
    await press_and_confirm(f"Disable {jo.name}")
    await expect(row).to_contain_text("Disabled")
    await press_and_confirm(f"Enable {jo.name}")
    await expect(row).not_to_contain_text("Disabled")
    for _ in range(8):
        await jo.sign_in(password="guess")
    await expect(row).to_contain_text("Locked out")
    await page.get_by_role("combobox", name="Role of ada").select_option("lead")
    await press_and_confirm("Set role of ada")
    await expect(page.locator("#people")).to_contain_text("ada is the last admin")
    await look(page)

    await press_and_confirm(f"Reset {jo.name}")
    jo = await credentials()
    await jo.sign_in()
    assert await jo.is_in()
    await press_and_confirm("Require it for everyone")
    await expect(button(page, "Stop requiring it")).to_be_visible()
    assert not await jo.is_in()


async def test_an_admin_who_steps_down_leaves_the_admin_pages(approvals, page):
    ada = await Person.added(approvals, "ada", "admin")
    await Person.added(approvals, "bo", "admin")
    await sign_in_at(page, ada, "/console/admin/people")

    await page.get_by_role("combobox", name="Role of ada").select_option("lead")
    await button(page, "Set role of ada").press("Enter")
    await page.locator("dialog[open] [value=yes]").press("Enter")

    await expect(page.get_by_role("navigation", name="Queue")).to_be_visible()
    await expect(page.locator(".top .me")).to_contain_text("lead")
