import re

from playwright.async_api import expect

from tests.support.browser import assert_accessible, in_browser_loop

pytestmark = in_browser_loop


async def test_a_refund_asked_for_in_the_chat_is_paid_once_approved_in_the_console(
    demo_stack, page
):
    def payouts():
        return [p for p in demo_stack.rows("payouts", "list") if p["order_id"] == order]

    [rae] = demo_stack.rows("reviewers", "add", "rae", "--role", "reviewer")
    chat, console = page, await page.context.new_page()
    await console.goto(f"{demo_stack.info['approvals_url']}/console")
    await console.get_by_label("Name").fill("rae")
    await console.get_by_label("Password").fill(rae["password"])
    await console.get_by_role("button", name="Sign in").click()

    await chat.goto(demo_stack.info["gateway_url"])
    order = re.search(r"BK-\d+", await chat.get_by_text("Please cancel BK-").inner_text())[0]
    await chat.get_by_label("Message").fill(f"Please cancel {order} and refund me")
    await chat.keyboard.press("Enter")
    card = chat.get_by_role("group", name="Refund request")
    await expect(card).to_contain_text("Waiting for review")
    assert payouts() == []

    queue = console.get_by_role("navigation", name="Queue")
    await queue.get_by_role("link", name=re.compile(rf"{order}\b")).click()
    await expect(console.get_by_role("main")).to_contain_text(f"Please cancel {order}")
    await console.get_by_role("button", name="Approve $240.00").click()

    await expect(card).to_contain_text("Approved")
    await console.get_by_role("link", name="Send it, and mark it as sent").click()
    await assert_accessible(console)
    unsent = console.get_by_role("region", name=re.compile(rf"for {order}\b"))
    await unsent.get_by_label("Reference").fill("TX-9")
    await unsent.get_by_role("button", name="Mark $240.00 as sent").click()

    await expect(unsent).to_have_count(0)
    await expect(card).to_contain_text("Refund issued")
    await expect(chat.get_by_role("log")).to_contain_text(f"refund of $240.00 for {order}")
    assert [(p["amount_minor"], p["status"]) for p in payouts()] == [(24000, "succeeded")]
    assert demo_stack.run("audit", "verify").returncode == 0
