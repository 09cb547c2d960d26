import pytest
from playwright.async_api import async_playwright, expect

from tests.support.browser import DESKTOP, NO_CHROMIUM, QUIET, complaints_of, find_chromium
from tests.support.local_stack import LocalStack

PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def demo_stack(tmp_path_factory):
    """Shared by every browser test, so each uses orders or a customer of its own."""
    stack = LocalStack(tmp_path_factory.mktemp("demo"), COUNTERSIGN_RATE_LIMIT_PER_MINUTE="0")
    try:
        stack.start()
        yield stack
    finally:
        stack.stop()


@pytest.fixture
async def context():
    async with async_playwright() as playwright:
        chromium = find_chromium(playwright) or pytest.fail(NO_CHROMIUM, pytrace=False)
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        context = await browser.new_context(viewport=DESKTOP, locale="en-US")
        context.set_default_timeout(PATIENCE_MS)
        yield context
        await browser.close()


@pytest.fixture
def complaints(context):
    """Fails the test unless it ends empty. A test that expects one takes it out."""
    complaints = complaints_of(context)
    yield complaints
    assert not complaints


@pytest.fixture
async def page(context, complaints):
    """For a second window that is watched the same way, call `page.context.new_page()`."""
    return await context.new_page()
