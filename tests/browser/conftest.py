import pytest
from playwright.async_api import async_playwright, expect

from tests.browser.console import desk  # noqa: F401
from tests.browser.embedding import embed, site  # noqa: F401
from tests.support.browser import (
    DESKTOP,
    NO_CHROMIUM,
    NO_GPU,
    QUIET,
    browser_fixture,
    complaints_of,
    find_chromium,
)
from tests.support.harness import Harness
from tests.support.local_stack import LocalStack

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def demo_stack(tmp_path_factory):
    """Shared by every browser test, so each uses orders or a customer of its own."""
    stack = LocalStack(tmp_path_factory.mktemp("demo"), COUNTERSIGN_RATE_LIMIT_PER_MINUTE="0")
    try:
        stack.start()
        yield stack
    finally:
        stack.stop()


@browser_fixture
async def harness(broker, postgres):
    async with Harness(broker, postgres) as harness:
        yield harness


@browser_fixture(scope="package")
async def browser():
    async with async_playwright() as playwright:
        chromium = find_chromium(playwright) or pytest.fail(NO_CHROMIUM, pytrace=False)
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET + NO_GPU)
        yield browser
        await browser.close()


@browser_fixture
async def context(browser):
    """With cookies and storage of its own."""
    async with await browser.new_context(viewport=DESKTOP, locale="en-US") as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context


@pytest.fixture
def complaints(context):
    """Fails the test unless it ends empty. A test that expects one takes it out."""
    complaints = complaints_of(context)
    yield complaints
    assert not complaints


@browser_fixture
async def page(context, complaints):
    """For a second window that is watched the same way, call `page.context.new_page()`."""
    return await context.new_page()
