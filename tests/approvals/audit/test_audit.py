import csv
import io

import pytest

from countersign_contracts.refunds import PayoutControlsChanged
from countersign_contracts.topology import APPROVALS
from tests.support.shop import approval_request, reviewer


async def approved(harness, approvals, note="Checked"):
    request = approval_request()
    await harness.publish(request)
    await harness.settled()
    url = f"/v1/approvals/{request.approval_id}/decision"
    await approvals.public.post(url, json={"action": "approve", "note": note})
    return request


async def problems(approvals):
    return " ".join((await approvals.internal.post("/audit/check-log")).json()["problems"])


async def tamper(harness, statement):
    """As the database's owner, who can lift the triggers but has no audit key."""
    lifted = (
        "ALTER TABLE audit_log DISABLE TRIGGER USER; ALTER TABLE approvals DISABLE TRIGGER USER"
    )
    await harness.sql(APPROVALS, f"{lifted}; {statement}", owner=True)


COPY = "INSERT INTO audit_log SELECT {}, at, actor, action, subject, details, reason, hash"


@pytest.mark.parametrize(
    ("statement", "found"),
    [
        ("UPDATE audit_log SET reason = 'Fine' WHERE position = 3", "Entry 3 was changed"),
        ("UPDATE audit_log SET at = at - interval '1 us' WHERE position = 1", "Entry 1 was"),
        ("DELETE FROM audit_log WHERE position = 2", "missing between 1 and 3"),
        ("DELETE FROM audit_log WHERE position = 3", "ends at entry 2"),
        ("DELETE FROM audit_log; UPDATE audit_head SET position = 0, seal = ''", "differs"),
        (COPY.format(4) + " FROM audit_log WHERE position = 3", "Entry 4 was changed or inserted"),
        (COPY.format(0) + " FROM audit_log WHERE position = 3", "missing"),
        ("UPDATE approvals SET approved_minor = 1", "differs from the log"),
    ],
)
async def test_any_change_to_the_record_shows(harness, approvals, statement, found):
    await approved(harness, approvals, "Naïve “quotes”\nand a second line")
    assert await problems(approvals) == ""

    await tamper(harness, statement)

    assert found in await problems(approvals)


async def test_a_removed_last_entry_still_shows_after_more_are_written(harness, approvals):
    await reviewer(approvals, "jo")
    await tamper(
        harness,
        """DELETE FROM audit_log WHERE position = 2;
           UPDATE audit_head SET position = 1, seal = (SELECT hash FROM audit_log)""",
    )

    await reviewer(approvals, "kit")

    assert "Entry 2" in await problems(approvals)


async def test_a_payout_must_match_a_logged_decision(harness, approvals):
    fields, whole = {"approval_id", "order_id", "currency"}, {"approved_minor": 12000}
    genuine = (await approved(harness, approvals)).model_dump(mode="json", include=fields) | whole
    unapproved = approval_request().model_dump(mode="json", include=fields) | whole
    payouts = [genuine, genuine | {"approved_minor": 12001}, unapproved]

    found = (await approvals.internal.post("/audit/check-payouts", json=payouts)).json()

    assert len(found) == 2 and unapproved["approval_id"] in found[1]


async def test_exported_text_stays_text(harness, approvals):
    notes = ['=HYPERLINK("x")', " +1", "@SUM(A1)", "007", "1/2", 'Plain, "quoted"\né']
    for note in notes:
        await approved(harness, approvals, note)

    exported = (await approvals.public.get("/v1/audit.csv")).content.decode("utf-8-sig")

    rows = csv.DictReader(io.StringIO(exported, newline=""))
    reasons = [row["reason"] for row in rows if row["action"] == "approval.approved"]
    assert reasons == [*(f"'{note}" for note in notes[:-1]), notes[-1]]


async def test_only_an_admin_changes_the_payout_controls_and_it_is_logged(harness, approvals):
    admin = await reviewer(approvals, "ash", "admin")

    def change(headers=admin, **wanted):
        return approvals.public.patch("/v1/payout-controls", json=wanted, headers=headers)

    assert (await change(None, paused=True)).status_code == 403
    await change(daily_caps={"usd": 100_000, "EUR": 5})
    await change(paused=True, daily_caps={"EUR": None}, note="Odd orders")

    latest = await harness.event(PayoutControlsChanged, revision=2)
    assert (latest.paused, latest.daily_caps) == (True, {"USD": 100_000})
    last = (await approvals.public.get("/v1/audit")).json()["items"][-1]
    assert (last["actor"], last["reason"]) == ("ash", "Odd orders")
