"""Money that was approved, and what became of it."""

import html
import re
from datetime import UTC, date, datetime, timedelta

from countersign_approvals.figures.calendar import Days
from countersign_approvals.figures.money import WHOLES
from countersign_contracts.base import now
from countersign_contracts.refunds import ApprovalSuperseded
from countersign_contracts.topology import APPROVALS
from tests.approvals.figures.stories import Support
from tests.support import shop

IN_CREDIT = {"terms": {"method": "store_credit"}}


async def test_every_approved_amount_is_accounted_for_in_its_own_currency(harness):
    support = await Support.start(harness)

    async def payout(amount, status, decision=None, asked=None, **fields):
        request = await support.approved(amount, decision, **asked or {})
        await support.settle(request, status, **fields)
        return request

    await payout(10000, "succeeded")
    await payout(9000, "succeeded", {"amount_minor": 2000}, amount_minor=2000)
    await payout(4000, "succeeded", amount_minor=3000)  # some of the goods came back
    await payout(800, "to_send", by_hand_minor=300)  # the card's part has gone
    await payout(70, "held")
    await payout(60, "awaiting_return")
    await payout(5, "pending")
    await support.approved(4)
    await payout(100_000, "failed")
    returned = await payout(600_000, "to_send", by_hand_minor=200_000)
    called_off = await payout(1_000_000, "to_send", by_hand_minor=1_000_000)
    stale = await payout(20_000, "failed", cause="superseded")
    await harness.publish(ApprovalSuperseded(**stale.model_dump(exclude={"id"})))
    await payout(2500, "to_send", asked=IN_CREDIT, by_hand_minor=2500)
    await payout(900, "succeeded", asked={"currency": "JPY"})
    await support.decide(await support.requested(77), "reject")
    await support.requested(88)
    await harness.settled()
    await support.post(f"/v1/payouts/{called_off.approval_id}/call-off", note="A duplicate.")
    await support.post(f"/v1/payouts/{returned.approval_id}/sent")
    await support.settle(returned, "failed", revision=5)  # the bank sends the card's part back
    await harness.settled()

    stats = await support.stats()

    yen, dollars, credit = stats["money"]
    assert dollars["minor"] == {
        "approved": 1_736_939,
        "sent": 10000 + 2000 + 3000 + 500 + 200_000,
        "still_to_send": 439,
        "left_to_the_shop": 300,
        "held": 70,
        "awaiting_return": 60,
        "on_its_way": 9,
        "never_sent": 1_521_000,
        "failed": 100_000 + 400_000 + 1_000_000,
        "superseded": 20_000,
        "not_returned": 1000,
        "owed_from_earlier": 0,
    }
    assert (yen["currency"], yen["minor"]["sent"]) == ("JPY", 900)
    assert (credit["method"], credit["minor"]["left_to_the_shop"]) == ("store_credit", 2500)
    assert stats["refunded_minor"] == {"JPY": 900, "USD": 215_500}
    for account in stats["money"]:
        minor = account["minor"]
        assert all(minor[whole] == sum(map(minor.get, parts)) for whole, parts in WHOLES.items())
        assert sum(sum(day.values()) for day in account["daily"]) == minor["approved"]

    page = (await support.get("/console/dashboard")).text
    link = r'href="(/console/dashboard/money[^"]+)">(?:<span>[^<]*</span> <span class="number">)?'
    figures = re.findall(rf"{link}([^<]+)", page)
    assert len(figures) > 20
    for address, amount in figures:
        rows = await support.rows(html.unescape(address))
        amounts = [re.findall(r'class="number">([^<]+)', row)[-1] for row in rows]
        assert sum(map(digits_of, amounts)) == digits_of(amount), address


def digits_of(amount):
    return int(re.sub(r"\D", "", amount))


async def past_approval(harness, requested_at, decided_at, status="succeeded"):
    await harness.sql(
        APPROVALS,
        """INSERT INTO approvals (id, status, order_id, customer_email, currency, amount_minor,
               rule, breakdown, policy_version, required_role, traceparent, requested_at,
               approved_minor, decided_by, decided_at, payout_status)
           VALUES (gen_random_uuid(), 'approved', 'A-1', 'ada@example.com', 'USD', 100, 'Rule',
               '[]', 'v', 'reviewer', '', %s, 100, 'rae', %s, %s)""",
        [requested_at, decided_at, status],
    )


async def test_days_are_the_shops_and_older_debts_still_show(harness):
    support = await Support.start(harness, await shop.start_refunds(harness))
    days = Days.up_to(now(), 7, "America/New_York")
    midnight, second = days.period.midnights[3], timedelta(seconds=1)
    await past_approval(harness, midnight - 600 * second, midnight - second)
    for minutes in range(1, 11):
        await past_approval(harness, midnight - minutes * 60 * second, midnight)
    await past_approval(harness, *[days.period.since - timedelta(days=9)] * 2, "to_send")

    stats = await support.stats(days=7)

    by_day = {each["day"]: each["decision"] for each in stats["daily"]}
    assert stats["time_zone"] == "America/New_York"
    assert by_day[str(days.dates[2])]["count"] == 1
    assert by_day[str(days.dates[3])] == {"count": 10, "median_seconds": 300, "p90_seconds": 540}
    [account] = stats["money"]
    assert (account["minor"]["approved"], account["minor"]["owed_from_earlier"]) == (1100, 100)
    assert len(await support.rows("/console/dashboard/decisions?days=7")) == 11
    assert len(await support.rows(f"/console/dashboard/decisions?day={days.dates[3]}")) == 10
    earlier = "/console/dashboard/money?days=7&currency=USD&part=owed_from_earlier"
    assert len(await support.rows(earlier)) == 1


def test_a_day_on_which_the_clocks_change_is_whole():
    days = Days.up_to(datetime(2026, 3, 9, 2, tzinfo=UTC), 1, "America/New_York")

    assert days.dates == [date(2026, 3, 8)]
    assert days.period.until.timestamp() - days.period.since.timestamp() == 23 * 3600
