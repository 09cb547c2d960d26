"""Real Chromium for the pages' tests. Run as a module, it gets Chromium if there is none."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import pytest_asyncio
from axe_playwright_python.async_playwright import Axe
from playwright.sync_api import sync_playwright

DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 375, "height": 720}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NO_CHROMIUM = (
    "The browser tests need Chromium. Install it (Debian: sudo apt-get install chromium), "
    "or name a copy: CHROMIUM=/path/to/chromium make test"
)
# Without a graphics card, Chromium would emulate one at great cost.
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]

# The tests share one Chromium, so they and their async fixtures must share its event loop.
in_browser_loop = pytest.mark.asyncio(loop_scope="session")
browser_fixture = partial(pytest_asyncio.fixture, loop_scope="session")


def find_chromium(playwright):
    """The one that CHROMIUM names, else the machine's, else Playwright's own, else None."""
    if named := os.environ.get("CHROMIUM"):
        return shutil.which(named)
    own = playwright.chromium.executable_path
    return next(filter(None, map(shutil.which, _NAMES)), own if Path(own).exists() else None)


async def assert_accessible(page):
    """WCAG 2.1 AA as far as axe can tell, and no sideways scrolling. Also takes a frame."""
    # Half-way through a fade, text has less contrast than anyone will read it at.
    await page.evaluate("""Promise.allSettled(document.getAnimations()
        .filter((each) => each.effect.getComputedTiming().endTime !== Infinity)
        .map((each) => each.finished))""")
    options = {"runOnly": _WCAG_AA, "resultTypes": ["violations"], "iframes": False}
    # Axe would fetch the style sheets again, which a content policy may forbid.
    axe = Axe("") if await page.evaluate("'axe' in window") else Axe()  # it is slow to inject
    results = await axe.run(page, options=options | {"preload": False})
    assert not results.violations_count, results.generate_report()
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert await page.evaluate(overflow) <= 0, "the page scrolls sideways"


def complaints_of(context):
    """A list that gains each script error and content-policy violation, on any page."""
    complaints = []

    def note(message):
        # Chromium logs every 4xx and lost connection too, which pages are meant to handle.
        failed_load = message.text.startswith("Failed to load resource")
        if message.type == "error" and (not failed_load or "/static/" in message.location["url"]):
            complaints.append(f"{message.text} ({message.location['url']})")

    context.on("console", note)
    context.on("weberror", lambda failure: complaints.append(str(failure.error)))
    return complaints


def _get_chromium():
    def found():
        with sync_playwright() as playwright:
            return find_chromium(playwright)

    if found():
        return
    if not os.environ.get("CHROMIUM"):
        print("Installing Chromium for the browser tests", flush=True)
        if os.geteuid() == 0 and shutil.which("apt-get"):
            packages = ["--no-install-recommends", "chromium", "fonts-liberation"]
            unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            subprocess.run(["apt-get", "update", "-qq"])
            subprocess.run(["apt-get", "install", "-qq", "-y", *packages], env=unattended)
        if not found():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
    if not found():
        sys.exit(NO_CHROMIUM)


if __name__ == "__main__":
    _get_chromium()
