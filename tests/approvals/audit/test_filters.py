"""The page, the API and the CSV list the same entries, and the page words their details."""

import csv
import html
import io
import re
from datetime import timedelta

from countersign_contracts.base import now
from countersign_contracts.topology import APPROVALS
from tests.approvals.console.test_pages import signed_in
from tests.support.shop import approval_request, reviewer, start_approvals

OLD_ENTRIES = """
    INSERT INTO audit_log (position, at, actor, action, subject, details, reason, hash)
    SELECT 1000 + n, '2020-03-01 20:00Z', CASE n % 2 WHEN 0 THEN 'Lou' ELSE 'max' END, 'gift.sent',
           'box', '{"currency": "JPY", "worth_minor": 1500, "wrap": {"paper": true}}', '', ''
    FROM generate_series(1, 210) n
"""


def numbers(page):
    return [int(number) for number in re.findall(r"No\. (\d+)", page)]


async def test_each_filter_gives_the_same_entries_everywhere_and_outlasts_paging(harness):
    approvals = await start_approvals(harness)
    admin, browser = await reviewer(approvals, role="admin"), await signed_in(approvals)
    request = approval_request(terms={"lines": [{"line_id": "1", "quantity": 2, "name": "Oven"}]})
    await harness.publish(request)
    await harness.settled()
    decision = {"action": "approve", "amount_major": "50,50"}
    await browser.post(
        f"/v1/approvals/{request.approval_id}/decision", json=decision, headers=admin
    )
    await browser.patch("/v1/payout-controls", json={"daily_caps": {"EUR": 250000}}, headers=admin)
    await harness.sql(APPROVALS, OLD_ENTRIES)

    async def count(**wanted):
        listed = (await browser.get("/v1/audit", params=wanted | {"limit": 500})).json()["items"]
        page, paged = (await browser.get("/console/audit", params=wanted)).text, []
        download = html.unescape(re.search(r'href="(/v1/audit.csv[^"]*)"', page)[1])
        while older := re.search(r'href="([^"]*)">Older', page):
            paged += numbers(page)
            page = (await browser.get(f"/console/audit{html.unescape(older[1])}")).text
        rows = list(csv.reader(io.StringIO((await browser.get(download)).text)))[1:]
        positions = [entry["position"] for entry in listed]
        assert positions == (paged + numbers(page))[::-1] == [int(row[0]) for row in rows]
        return len(positions)

    assert await count(actor="lou", subject="", since="") == 105
    assert await count(actor="RAE", action="approval") == 1
    assert await count(subject=str(request.approval_id)) == await count(subject=" bk-7") == 2
    assert await count(action="approval.approved") == 1
    assert await count(action="payout") == await count(action="%") == 0
    assert await count(since="2020-03-01", until="2020-03-01", actor="max") == 105
    assert await count(until="2020-03-01", time_zone="Asia/Tokyo") == 0
    later = now().date() + timedelta(days=2)
    assert await count(since=str(later)) == 0
    for name in ("since", "time_zone"):
        refused = await browser.get("/v1/audit.csv", params={name: "soon"})
        assert refused.status_code == 422 and refused.json()["detail"].startswith(name)

    async def shown(action):
        page = (await browser.get("/console/audit", params={"action": action})).text
        return dict(re.findall(r"<dt>(.*?)</dt> <dd>(?:<a [^>]*>)?([^<]*)", page))

    approved = {"Amount": "$120.00", "Approved": "$50.50", "Lines": "2 × Oven", "Order": "BK-7"}
    assert approved.items() <= (await shown("approval.approved")).items()
    assert {"Daily caps": "€2,500.00", "Paused": "No"}.items() <= (await shown("payouts")).items()
    assert await shown("gift") == {"Worth": "¥1,500", "Wrap": "Paper: Yes", "Subject": "box"}
