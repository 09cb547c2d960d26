"""Signing in through a real OIDC provider."""

import random
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.async_api import expect

from countersign_cli.stack.ports import LOOPBACK, free_port, why_unusable
from tests.browser.console import button, look
from tests.support.browser import browser_fixture, in_browser_loop
from tests.support.canaille.server import PASSWORD, canaille_server
from tests.support.shop import start_approvals
from tests.support.staff import Person, audited, code_of, sign_in_at

pytestmark = in_browser_loop

SHARED_ADDRESS = "jo@shop.test"


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    # It lies idle between tests, so it is none that `free_port` could give another worker.
    port = next(p for p in random.sample(range(21_000, 32_000), 100) if not why_unusable(p))
    console = f"http://{LOOPBACK}:{port}"
    emails = dict.fromkeys(("jo", "stranger"), SHARED_ADDRESS)
    folder = tmp_path_factory.mktemp("canaille")
    with canaille_server(folder, f"{console}/console/oidc/callback", emails) as provider:
        yield provider | {"port": port, "console_url": console}


@browser_fixture
async def jo(harness, settings, page):
    """Linked to the provider's `jo`, and signed in to neither."""
    jo = await Person.added(await start_approvals(harness, **settings), SHARED_ADDRESS)
    await link(page, jo, "jo")
    await expect(page.locator("main")).to_contain_text(f"{LOOPBACK}, as {SHARED_ADDRESS}")
    await page.context.clear_cookies()
    return jo


async def link(page, person, account):
    await sign_in_at(page, person, "/console/account")
    section = page.get_by_role("region", name="Single sign-on")
    await section.get_by_label("Current password").fill(person.password)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await at_the_provider(page, account)


async def at_the_provider(page, account):
    for field, text in (("login", account), ("password", PASSWORD)):
        await page.locator(f"input[name={field}]").fill(text)
        async with page.expect_navigation():
            await page.keyboard.press("Enter")


async def sign_on(page, approvals, account="jo", path="/console/history"):
    await page.context.clear_cookies()
    await page.goto(f"{approvals.public.base_url}{path}")
    async with page.expect_navigation():
        await page.get_by_role("link", name=f"Continue with {LOOPBACK}").click()
    await at_the_provider(page, account)


async def test_a_linked_person_signs_in_across_replicas_until_they_unlink(
    harness, settings, jo, page
):
    replica = await start_approvals(harness, **settings | {"port": free_port()})

    await sign_on(page, replica, path="/console/account?from=a%20link")

    await expect(page).to_have_url(f"{settings['console_url']}/console/account?from=a%20link")
    await look(page)
    async with page.expect_navigation():
        await button(page, "Unlink").click()
    await sign_on(page, jo.approvals)
    await expect(page.locator("main")).to_contain_text("is not linked to anyone")
    await look(page)
    assert [entry.split()[1] for entry in await audited(harness, jo.name)][2:] == [
        "identity_linked",
        "signed_in",
        "identity_unlinked",
    ]


async def test_nobody_else_gets_in_not_even_with_the_same_email_address(jo, page):
    main, operator = page.locator("main"), jo.approvals.internal

    await sign_on(page, jo.approvals, "stranger")
    await expect(main).to_contain_text("is not linked to anyone")
    await page.context.clear_cookies()
    await link(page, await Person.added(jo.approvals, "kit"), "jo")
    await expect(main).to_contain_text("linked to someone already")
    for ending in ("disable", "reset"):
        await operator.post(f"/reviewers/{ending}", json={"name": jo.name})
        await sign_on(page, jo.approvals)
        await expect(main).to_contain_text("is not linked to anyone who has access")


async def test_the_providers_password_alone_is_not_enough(harness, jo, page):
    await harness.sql("approvals", "UPDATE sign_in_rules SET second_factor_required = true")
    await sign_on(page, jo.approvals)
    await expect(page.get_by_role("heading", name="Set up a second factor")).to_be_visible()
    await jo.enrol(jo.call_with_token)

    await sign_on(page, jo.approvals)

    assert "countersign_session" not in [each["name"] for each in await page.context.cookies()]
    await page.get_by_label("Code").fill("12345")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("That code is not right")
    assert len(await harness.sql("approvals", "SELECT * FROM sign_in_attempts")) == 1
    await look(page)
    await page.get_by_label("Code").fill(code_of(jo.secret, 1))
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="History", level=1)).to_be_visible()


async def test_an_answer_counts_only_for_the_trip_that_asked_for_it(settings, jo, page):
    console, main = settings["console_url"], page.locator("main")
    await sign_on(page, jo.approvals)

    async def redirect_from(url):
        return (await page.request.get(url, max_redirects=0)).headers["location"]

    async def start():
        url = await redirect_from(f"{console}/console/oidc/start?back_to=//other.test")
        return url, {name: values[0] for name, values in parse_qs(urlsplit(url).query).items()}

    await page.context.clear_cookies(name="countersign_session")
    for changed in ("state", "nonce", "code_challenge"):
        url, asked = await start()
        assert asked["code_challenge_method"] == "S256"
        await page.goto(url.replace(asked[changed], asked[changed][::-1]))
        await expect(main).to_contain_text("did not confirm who you are")
    await page.goto(f"{console}/console/oidc/callback?error=access_denied&error_description=Boo")
    await expect(main).to_contain_text("Try again, or use your password")
    await expect(main).not_to_contain_text("Boo")

    await page.goto((await start())[0])
    await expect(page).to_have_url(f"{console}/console")
    await expect(button(page, "Sign out")).to_be_visible()
