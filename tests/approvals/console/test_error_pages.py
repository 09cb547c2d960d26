"""A person never meets raw JSON, and a program never meets a page."""

from uuid import uuid4

from structlog.testing import capture_logs

from countersign_contracts.topology import APPROVALS
from tests.approvals.console.test_pages import signed_in
from tests.support.shop import reviewer, start_approvals

AS_A_BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


async def test_a_browser_gets_a_page_that_says_what_to_do_and_the_api_its_problem(harness):
    approvals = await start_approvals(harness)
    browser, token = approvals.public, await reviewer(approvals)

    async def page(path, status, *words):
        answer = await browser.get(path, headers=AS_A_BROWSER)
        assert answer.headers["Content-Type"].startswith("text/html"), path
        assert "script-src 'self'" in answer.headers["Content-Security-Policy"]
        assert answer.status_code == status and all(each in answer.text for each in words), path

    for download in ("/v1/audit.csv", "/v1/payouts.csv"):
        await page(download, 401, "session has ended", "Sign in")
    await page("/console/no/such/page", 404, "no page at that address", "Back to the queue")

    await signed_in(approvals)
    for path in ("/nothing", "/static/nothing.js", "/console/nothing", "/console/orders/7"):
        await page(path, 404, "no page at that address", "search box")
    for kind in ("refunds", "tickets", "drafts"):
        await page(f"/console/{kind}/{uuid4()}", 404, "There is no", "Pick one")
    await page(f"/v1/approvals/{uuid4()}", 404, "There is no approval", "Check the address")
    await page("/console/customers?email=ada", 404, "email: is not an email address")
    await page("/console/history?before=soon", 404, "before: ")
    await page("/console/history?status=lost", 404, "that status")
    await page("/console/admin", 403, "ask an admin")
    await page(f"/console/turns/{uuid4()}", 503, "Try again")
    assert "no page at that address" in (await browser.post("/console/history")).text

    for path in ("/nothing", f"/v1/approvals/{uuid4()}"):
        for headers in ({}, token | AS_A_BROWSER):
            answer = await browser.get(path, headers=headers)
            assert answer.headers["Content-Type"] == "application/problem+json"
            assert answer.json()["status"] == 404

    await harness.sql(APPROVALS, "ALTER TABLE drafts RENAME TO broken", owner=True)
    with capture_logs() as logged:
        await page("/console/history?kind=drafts", 500, "It has been logged", "Try again")
    assert "error" in [entry["log_level"] for entry in logged]
